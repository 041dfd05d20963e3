/* The verbs of the command line. They use the library through include/asm alone. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/options.h"

/* Takes the words after the program's name and the verb, and returns the exit status. */
typedef int Verb(Pool *pool, Words words);

Verb assemble_main, nasm_main, link_main, run_main, check_main, ld_main, dump_main, explain_main;

/* From the last dot of the file's name, or empty. */
const char *extension_of(const char *path);

#endif
