asm_layer(object USES base)
