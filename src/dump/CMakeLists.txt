asm_layer(dump USES assemble)
