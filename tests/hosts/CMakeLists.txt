# Tests read asm.c, which is not otherwise a part of `all`.
add_custom_target(one_file_for_tests ALL)
add_dependencies(one_file_for_tests one-file)
