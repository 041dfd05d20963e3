asm_test_tool(trace-memory trace_memory.c)
target_link_libraries(trace-memory PRIVATE asm_library)
