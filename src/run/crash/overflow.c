/* The stack has grown past its limit, by calls, by pushes or by one large frame. */
#include "run/crash/scene.h"

/* Further below the stack than this, the stack pointer is wrong rather than deep. */
enum { DEEPEST_OVERFLOW = 256 << 20 };

/* A function may use a little below the stack pointer, and a library probes a page ahead. */
enum { REACH_BELOW_POINTER = 8192 };

/* The region that the crash is just below, or NULL. A thread's stack has a guard page there. */
static const MemoryRegion *overflowed_stack(const CrashScene *scene) {
    uint64_t address = scene->signal.address;
    uint64_t pointer = linear_sp(scene->machine->cpu);
    if (scene->signal.kind == CRASH_STACK_FULL)
        return region_at(scene->execution, address);
    if (scene->signal.kind != CRASH_UNMAPPED && scene->signal.kind != CRASH_FORBIDDEN)
        return NULL;
    if (address + REACH_BELOW_POINTER < pointer || can_access(scene, address, false))
        return NULL;
    FOR_EACH (const MemoryRegion, region, &scene->execution->regions) {
        if (region->start <= address)
            continue;
        bool is_guarded = region_at(scene->execution, address) && region->kind == REGION_OTHER;
        bool is_near = pointer + DEEPEST_OVERFLOW > region->start;
        return is_near && (region->kind == REGION_STACK || is_guarded) ? region : NULL;
    }
    return NULL;
}

/* The middle of a deep backtrace is in the recursion. Of the calls that take part in it, the last
 * in the program is blamed, so that it is the same wherever the stack happens to end. */
static void explain_recursion(CrashScene *scene, const Backtrace *backtrace) {
    enum { CALLS_COMPARED = 16 };
    const uint64_t *calls = backtrace->items + backtrace->count / 2;
    uint64_t last = 0;
    for (size_t i = 0; i < CALLS_COMPARED; i++)
        if (program_is_own(scene->program, calls[i]))
            last = MAX(last, calls[i]);
    if (last == 0)
        return;
    scene->blamed = last;
    add_note(scene,
             "%zu calls have not returned; check the test that should end the recursion in '%.*s'",
             backtrace->count, TEXT_ARGS(function_name_at(scene->execution, last)));
}

bool explain_stack_overflow(CrashScene *scene) {
    enum { FEWEST_RECURSIVE_CALLS = 100, MEBIBYTE = 1 << 20 };
    const MemoryRegion *stack = overflowed_stack(scene);
    if (!stack)
        return false;
    uint64_t pointer = linear_sp(scene->machine->cpu);
    set_headline(scene, "stack overflow, with %.1f MiB in use",
                 (double)(stack->end - pointer) / (double)MEBIBYTE);
    CallFrame own;
    if (find_own_frame(scene, &own))
        scene->blamed = frame_address(&own);
    Backtrace backtrace = take_backtrace(scene);
    const ProgramInstruction *growth = find_last_write(scene->execution, scene->blamed, REG_SP);
    if (backtrace.count >= FEWEST_RECURSIVE_CALLS)
        explain_recursion(scene, &backtrace);
    else if (pointer + REACH_BELOW_POINTER < stack->start)
        add_note_at(scene, growth ? growth->address : NO_ADDRESS,
                    "the frame is larger than %s; put a large array in .bss",
                    is_on_windows(scene->execution) ? "the page by which Windows grows a stack"
                                                    : "the stack may be");
    else
        add_note(scene, "a loop puts more on the stack than it takes off");
    return true;
}
