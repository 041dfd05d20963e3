asm_layer(run)
