/* A Machine that is an interpreted PC. */
#include "base/host/interrupts.h"
#include "run/machine.h"
#include "run/pc/pc.h"

/* A program ends here as it would on Linux for the same cause. */
enum { INTERRUPT_SIGNAL = 2, ILLEGAL_INSTRUCTION_SIGNAL = 4, ARITHMETIC_SIGNAL = 8 };

typedef struct RealModeMachine {
    Machine machine;
    Pc *pc;
    Bytes output;
    ProcessEnd end;
} RealModeMachine;

static RealModeMachine *real_mode_of(Machine *machine) {
    return (RealModeMachine *)machine;
}

static DebugStop end_program(RealModeMachine *real_mode, PcStatus status, const PcStep *step) {
    Machine *machine = &real_mode->machine;
    pc_restore_terminal(real_mode->pc);
    switch (status) {
    case PC_DIVIDE_ERROR:
        machine->crash.kind = CRASH_DIVIDE;
        real_mode->end = end_of_signal(ARITHMETIC_SIGNAL, true);
        break;
    case PC_INTERRUPTED:
        machine->crash.kind = CRASH_INTERRUPT;
        real_mode->end = end_of_signal(INTERRUPT_SIGNAL, false);
        break;
    case PC_BAD_INSTRUCTION:
        machine->problem = step->problem;
        real_mode->end = end_of_signal(ILLEGAL_INSTRUCTION_SIGNAL, true);
        break;
    case PC_REFUSED:
        machine->problem = step->problem;
        real_mode->end.exit_status = 1;
        break;
    default:
        real_mode->end.exit_status = step->exit_status;
        break;
    }
    return STOP_ENDING;
}

static DebugStop step_quietly(RealModeMachine *real_mode, const PcStep **step) {
    if (was_interrupted())
        return end_program(real_mode, PC_INTERRUPTED, NULL);
    uint64_t address = linear_ip(real_mode->machine.cpu);
    *step = pc_step(real_mode->pc);
    if ((*step)->status != PC_RUNNING)
        return end_program(real_mode, (*step)->status, *step);
    real_mode->machine.previous = address;
    return STOP_ARRIVED;
}

static void record_screen(RealModeMachine *real_mode, const PcStep *step) {
    if (real_mode->output.count < MOST_RECORDED_OUTPUT)
        bytes_append_text(real_mode->machine.job, &real_mode->output, step->output);
}

static DebugStop step_real_mode(Machine *machine) {
    static const PcStep nothing_done;
    RealModeMachine *real_mode = real_mode_of(machine);
    const PcStep *step = &nothing_done;
    DebugStop stop = step_quietly(real_mode, &step);
    machine->service = step->service;
    machine->filled = (AddressRange){step->filled.start, step->filled.size};
    record_screen(real_mode, step);
    return stop;
}

static DebugStop run_real_mode_to(Machine *machine, const Breakpoints *breakpoints) {
    const PcStep *step;
    for (;;) {
        DebugStop stop = step_quietly(real_mode_of(machine), &step);
        if (stop != STOP_ARRIVED)
            return stop;
        if (breakpoints->count == 0)
            continue;
        record_screen(real_mode_of(machine), step);
        if (is_breakpoint(breakpoints, linear_ip(machine->cpu)))
            return stop;
    }
}

static ProcessEnd finish_real_mode(Machine *machine, bool kills) {
    (void)kills;
    pc_restore_terminal(real_mode_of(machine)->pc);
    return real_mode_of(machine)->end;
}

static size_t read_real_mode(Machine *machine, uint64_t address, void *to, size_t size) {
    Span memory = pc_memory(real_mode_of(machine)->pc);
    if (address >= memory.size)
        return 0;
    size_t count = MIN(size, memory.size - (size_t)address);
    memcpy(to, memory.data + address, count);
    return count;
}

static void read_no_floats(Machine *machine, FloatState *floats) {
    (void)machine;
    *floats = (FloatState){0};
}

static void list_no_regions(Machine *machine, MemoryRegions *regions) {
    (void)machine;
    regions->count = 0;
}

Machine *real_mode_machine(Job *job, Pc *pc) {
    static const MachineKind kind = {
        .step = step_real_mode,
        .run_to = run_real_mode_to,
        .finish = finish_real_mode,
        .read = read_real_mode,
        .read_floats = read_no_floats,
        .list_regions = list_no_regions,
    };
    RealModeMachine *real_mode = ARENA_NEW(&job->arena, RealModeMachine);
    real_mode->pc = pc;
    real_mode->machine = (Machine){
        .kind = &kind,
        .job = job,
        .bits = 16,
        .cpu = pc_cpu(pc),
        .first_stack_pointer = linear_sp(pc_cpu(pc)),
        .output = &real_mode->output,
        .previous = NO_ADDRESS,
    };
    return &real_mode->machine;
}
