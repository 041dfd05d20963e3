asm_test_tool(random-program random_program.c)
