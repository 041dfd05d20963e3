asm_test_tool(damage damage.c)
target_link_libraries(damage PRIVATE asm_library)
