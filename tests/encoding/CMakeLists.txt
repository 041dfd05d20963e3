asm_test_tool(x86-samples samples.c)
target_link_libraries(x86-samples PRIVATE asm_library)
