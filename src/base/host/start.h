/* Starting the program in the same state on every system: with its arguments in UTF-8, streams that
 * pass bytes unchanged, and enough stack for the limits on nesting. */
#ifndef BASE_HOST_START_H
#define BASE_HOST_START_H

#include "base/quoting.h"

/* The first word is the name that the program was called by. Returns the exit status. */
typedef int ProcessMain(const char **words, size_t count);

/* Takes what main was given, and returns what it should. */
int start_process(int argc, char **argv, ProcessMain *run);

/* How this system's own tools quote the words of a command. */
Quoting host_quoting(void);

#endif
