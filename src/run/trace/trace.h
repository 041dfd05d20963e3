/* Runs a program one instruction at a time, and shows what each did. */
#ifndef RUN_TRACE_TRACE_H
#define RUN_TRACE_TRACE_H

#include "asm/run.h"
#include "run/execution.h"

/* The program is at its first instruction. It is traced to its end, and a crash is reported.
 * Returns false if it had to be stopped at the limit on steps. */
bool trace_program(Execution *execution, const AsmTrace *request, ProcessEnd *end);

#endif
