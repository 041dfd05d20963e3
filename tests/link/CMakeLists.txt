asm_test_tool(spoil spoil.c)
target_link_libraries(spoil PRIVATE asm_library)
