asm_layer(api USES object link)
