/* Explains why a program has stopped short: at which line, for what cause, and with which values.
 */
#ifndef RUN_CRASH_CRASH_H
#define RUN_CRASH_CRASH_H

#include "run/execution.h"

/* After STOP_ENDING. Whether there is anything to explain. */
static inline bool has_stopped_short(const Machine *machine) {
    return machine->crash.kind != CRASH_NONE || machine->problem;
}

/* Gives an error with its notes, or only notes if the user interrupted the program. Returns the
 * first line of that. */
Text report_crash(Execution *execution);

#endif
