asm_test_tool(race race.c)
asm_test_tool(one-instruction one_instruction.c)
target_link_libraries(one-instruction PRIVATE asm_library)
