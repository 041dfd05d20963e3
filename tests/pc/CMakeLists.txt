asm_test_tool(run-pc run_pc.c)
target_link_libraries(run-pc PRIVATE asm_library)
