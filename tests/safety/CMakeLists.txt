asm_test_tool(starve starve.c)
target_link_libraries(starve PRIVATE asm_library)
