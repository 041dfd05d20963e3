asm_test_tool(without-ptrace without_ptrace.c)
