/* A stepped program and its tracer only ever take turns. On two processors, each turn has to wake
 * one that has just gone idle, which makes a step more than twice as slow. So both are kept on one.
 */
#include "base/host/linux_x86/tracee.h"

void share_one_processor(Debuggee *debuggee) {
    int processor = sched_getcpu();
    if (processor < 0 || sched_getaffinity(0, sizeof(cpu_set_t), &debuggee->processors) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)processor, &one);
    debuggee->shares_processor = true;
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(debuggee->process, sizeof one, &one);
}

void give_back_processors(const Debuggee *debuggee, pid_t task) {
    if (debuggee->shares_processor)
        sched_setaffinity(task, sizeof(cpu_set_t), &debuggee->processors);
}
