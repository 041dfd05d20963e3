/* What the verbs of the command line share. They use the library through include/asm alone. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "asm/common.h"

/* Each takes the arguments after the program's name and the verb, and returns the exit status. */
int assemble_main(int count, char **arguments);
int nasm_main(int count, char **arguments);
int link_main(int count, char **arguments);
int run_main(int count, char **arguments);
int ld_main(int count, char **arguments);

#endif
