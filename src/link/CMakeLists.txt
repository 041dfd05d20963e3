asm_layer(link USES object)
