asm_layer(frame USES x86 object)
