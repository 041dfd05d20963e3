asm_layer(base)
