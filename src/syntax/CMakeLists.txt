asm_layer(syntax USES base)
