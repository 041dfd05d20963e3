asm_layer(link USES object)
target_link_libraries(asm_library PUBLIC -pthread)
