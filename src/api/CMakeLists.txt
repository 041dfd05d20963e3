asm_layer(api USES assemble link dump)
set_target_properties(asm_api PROPERTIES C_VISIBILITY_PRESET default)
