/* No debuggee ever starts on this host, so nobody has one to pass to the other functions. They are
 * here because the code that would call them is the same on every host. */
#include "base/host/debuggee.h"

#include <errno.h>
#include <stdlib.h>

Debuggee *debuggee_start(Job *job, const DebuggeeLaunch *launch) {
    (void)job;
    (void)launch;
    errno = ENOEXEC;
    return NULL;
}

bool debuggee_is_watched(UNUSED const Debuggee *debuggee) {
    abort();
}

DebugStop debuggee_step(UNUSED Debuggee *debuggee) {
    abort();
}

DebugStop debuggee_run_to(UNUSED Debuggee *debuggee, UNUSED const Breakpoints *breakpoints) {
    abort();
}

CrashSignal debuggee_crash(UNUSED const Debuggee *debuggee) {
    abort();
}

ProcessEnd debuggee_finish(UNUSED Debuggee *debuggee, UNUSED bool kills) {
    abort();
}

const CpuState *debuggee_cpu(UNUSED const Debuggee *debuggee) {
    abort();
}

void debuggee_read_floats(UNUSED Debuggee *debuggee, UNUSED FloatState *floats) {
    abort();
}

size_t debuggee_read(UNUSED Debuggee *debuggee, UNUSED uint64_t address, UNUSED void *to,
                     UNUSED size_t size) {
    abort();
}

Bytes *debuggee_output(UNUSED Debuggee *debuggee) {
    abort();
}

void debuggee_list_regions(UNUSED Debuggee *debuggee, UNUSED MemoryRegions *regions) {
    abort();
}
