#include "run/trace/loops.h"

static bool is_inside(const TracedLoop *loop, uint64_t address, size_t depth) {
    if (depth != loop->depth)
        return depth > loop->depth;
    return address >= loop->head && address <= loop->tail;
}

void leave_finished_loops(TracedLoops *loops, uint64_t address, size_t depth) {
    while (loops->count > 0 && !is_inside(&VECTOR_LAST(loops), address, depth))
        loops->count--;
}

const TracedLoop *count_round(Tracer *tracer, TracedLoops *loops, const TraceStep *step) {
    X86Flow flow = x86_flow_of(&step->live.decoded);
    uint64_t from = step_address(step);
    uint64_t to = linear_ip(tracer->machine->cpu);
    bool is_jump = flow == X86_FLOW_JUMP || flow == X86_FLOW_BRANCH;
    if (!is_jump || to > from || step->has_failed || step->call.length > 0)
        return NULL;
    /* A jump to before the head of an inner loop leaves that, and so stretches the outer one. */
    while (loops->count > 0 && VECTOR_LAST(loops).depth == step->depth &&
           VECTOR_LAST(loops).head > to)
        loops->count--;
    bool is_known = loops->count > 0 && VECTOR_LAST(loops).depth == step->depth &&
                    VECTOR_LAST(loops).head == to;
    if (!is_known)
        VECTOR_PUSH(tracer->job, loops,
                    (TracedLoop){to, from, step->depth, .first_step = step->number});
    TracedLoop *loop = &VECTOR_LAST(loops);
    loop->tail = MAX(loop->tail, from);
    loop->rounds++;
    return loop;
}
