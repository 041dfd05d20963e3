asm_layer(assemble USES preproc x86 object frame)
