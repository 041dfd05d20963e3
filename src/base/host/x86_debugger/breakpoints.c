/* Running at full speed to one of many instructions: an int3 is written over the first byte of
 * each, and the code is put back as soon as the program stops.
 *
 * Another thread would run into them, so the first may have to be stepped all the way instead. */
#include "base/host/x86_debugger/debugger.h"

/* Breakpoints that are no further apart than this have no gap in memory between them. */
enum { LARGEST_GAP_IN_PATCH = 4096 };

/* One read and one write serve all of the addresses. */
static void patch(Debuggee *debuggee, const uint64_t *addresses, size_t count) {
    CodePatches *patches = patches_of(debuggee);
    Job *job = patches->job;
    Bytes *saved = &patches->saved_code;
    size_t size = (size_t)(addresses[count - 1] - addresses[0] + 1);
    CodePatch code = {addresses[0], saved->count, size};
    VECTOR_RESERVE(job, saved, code.size);
    if (debuggee_read(debuggee, code.address, saved->items + code.start, code.size) < code.size)
        return;
    saved->count += code.size;
    VECTOR_PUSH(job, &patches->list, code);

    Bytes *patched = &patches->patched_code;
    patched->count = 0;
    bytes_append(job, patched, saved->items + code.start, code.size);
    for (size_t i = 0; i < count; i++)
        patched->items[addresses[i] - code.address] = OPCODE_INT3;
    write_process_memory(debuggee, code.address, bytes_span(patched));
}

static void insert_breakpoints(Debuggee *debuggee, const Breakpoints *breakpoints) {
    const uint64_t *addresses = breakpoints->items;
    size_t first = 0;
    for (size_t next = 1; next <= breakpoints->count; next++) {
        bool is_last = next == breakpoints->count;
        if (is_last || addresses[next] - addresses[next - 1] > LARGEST_GAP_IN_PATCH) {
            patch(debuggee, addresses + first, next - first);
            first = next;
        }
    }
    patches_of(debuggee)->breakpoints = breakpoints;
}

/* A library may have changed a variable that lies among the code, so only the int3s are undone. */
void restore_code(Debuggee *debuggee) {
    const CodePatches *patches = patches_of(debuggee);
    const Breakpoints *breakpoints = patches->breakpoints;
    uint8_t *now = patches->patched_code.items;
    size_t next = 0;
    FOR_EACH (const CodePatch, code, &patches->list) {
        if (debuggee_read(debuggee, code->address, now, code->size) < code->size)
            continue;
        const uint8_t *saved = patches->saved_code.items + code->start;
        while (breakpoints->items[next] < code->address)
            next++;
        for (; next < breakpoints->count; next++) {
            uint64_t offset = breakpoints->items[next] - code->address;
            if (offset >= code->size)
                break;
            now[offset] = saved[offset];
        }
        write_process_memory(debuggee, code->address, (Span){now, code->size});
    }
}

void remove_breakpoints(Debuggee *debuggee) {
    CodePatches *patches = patches_of(debuggee);
    if (patches->breakpoints)
        restore_code(debuggee);
    patches->breakpoints = NULL;
    patches->list.count = 0;
    patches->saved_code.count = 0;
}

static DebugStop step_to(Debuggee *debuggee, const Breakpoints *breakpoints) {
    for (;;) {
        DebugStop stop = debuggee_step(debuggee);
        if (stop == STOP_ENDING || stop == STOP_GONE)
            return stop;
        if (is_breakpoint(breakpoints, debuggee_cpu(debuggee)->ip))
            return STOP_ARRIVED;
    }
}

DebugStop debuggee_run_to(Debuggee *debuggee, const Breakpoints *breakpoints) {
    if (breakpoints->count == 0)
        return run_freely(debuggee);
    if (!may_use_breakpoints(debuggee))
        return step_to(debuggee, breakpoints);
    if (is_breakpoint(breakpoints, debuggee_cpu(debuggee)->ip)) {
        DebugStop stop = debuggee_step(debuggee);
        if (stop == STOP_ENDING || stop == STOP_GONE)
            return stop;
    }
    insert_breakpoints(debuggee, breakpoints);
    DebugStop stop = run_freely(debuggee);
    bool were_taken_out = !patches_of(debuggee)->breakpoints;
    remove_breakpoints(debuggee);
    return stop == STOP_ARRIVED && were_taken_out ? step_to(debuggee, breakpoints) : stop;
}
