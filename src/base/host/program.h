/* Running a program that is in memory, without writing it to a file. */
#ifndef BASE_HOST_PROGRAM_H
#define BASE_HOST_PROGRAM_H

#include "base/bytes.h"

/* Whether a program in that format can be a process here. */
bool can_run_natively(AsmFormat format);

/* A tool that is running this process, and that the user means to watch the program. */
typedef enum Supervisor {
    SUPERVISOR_NONE,
    SUPERVISOR_VALGRIND,
    SUPERVISOR_DEBUGGER,
    SUPERVISOR_OTHER, /* such as strace */
} Supervisor;

Supervisor find_supervisor(void);

/* This process becomes the program. `arguments` begins with its name and ends with NULL. Returns
 * only on failure, with errno set: ENOENT means that the program's loader is missing. */
void become_program(Span image, const char *const *arguments);

/* Ends this process as the signal would if nothing handled it. */
void end_by_signal(int number);

#endif
