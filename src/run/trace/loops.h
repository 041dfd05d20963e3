/* Notices loops as the steps go by, so that the text can leave out all but their first rounds. A
 * loop is the code from the target of a backward jump to that jump, within one call. */
#ifndef RUN_TRACE_LOOPS_H
#define RUN_TRACE_LOOPS_H

#include "run/trace/tracer.h"

typedef struct TracedLoop {
    uint64_t head, tail; /* the addresses of its first instruction, and of its last jump back */
    size_t depth;
    uint64_t rounds; /* how often it has jumped back */
    uint64_t first_step;
} TracedLoop;

/* Those that the program is in, from the outermost. */
typedef VECTOR(TracedLoop) TracedLoops;

/* Drops the loops that the program has left, now that it is at `address` in a call at `depth`. */
void leave_finished_loops(TracedLoops *loops, uint64_t address, size_t depth);

/* If the step has jumped back, counts a round of that loop and returns it; or else NULL. */
const TracedLoop *count_round(Tracer *tracer, TracedLoops *loops, const TraceStep *step);

#endif
