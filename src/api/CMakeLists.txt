asm_layer(api USES assemble link dump)
