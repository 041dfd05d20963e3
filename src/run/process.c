/* A Machine that is a process of this system. Each look at its memory is a system call, so the
 * blocks that have been read are kept until it runs again. */
#include "run/operands.h"

/* A block lies in one page, so it can be read whole or not at all. */
enum { CACHED_BLOCK_SIZE = 512, CACHED_BLOCK_COUNT = 16 };

typedef struct CachedBlock {
    uint64_t address;
    uint64_t stop_number; /* at which it was read */
    bool is_readable;
    uint8_t bytes[CACHED_BLOCK_SIZE];
} CachedBlock;

typedef struct ProcessMachine {
    Machine machine;
    Debuggee *debuggee;
    uint64_t stop_number; /* from 1 */
    CachedBlock *blocks;  /* made when first needed */
} ProcessMachine;

static ProcessMachine *process_of(Machine *machine) {
    return (ProcessMachine *)machine;
}

static const CachedBlock *block_at(ProcessMachine *process, uint64_t address) {
    if (!process->blocks)
        process->blocks =
            ARENA_ARRAY(&process->machine.job->arena, CachedBlock, CACHED_BLOCK_COUNT);
    uint64_t number = address / CACHED_BLOCK_SIZE;
    CachedBlock *block = &process->blocks[number % CACHED_BLOCK_COUNT];
    uint64_t start = number * CACHED_BLOCK_SIZE;
    if (block->address != start || block->stop_number != process->stop_number) {
        block->address = start;
        block->stop_number = process->stop_number;
        size_t count = debuggee_read(process->debuggee, start, block->bytes, CACHED_BLOCK_SIZE);
        block->is_readable = count == CACHED_BLOCK_SIZE;
    }
    return block;
}

static size_t read_process(Machine *machine, uint64_t address, void *to, size_t size) {
    size_t done = 0;
    while (done < size) {
        const CachedBlock *block = block_at(process_of(machine), address + done);
        if (!block->is_readable)
            break;
        size_t offset = (size_t)(address + done - block->address);
        size_t count = MIN(size - done, CACHED_BLOCK_SIZE - offset);
        memcpy((uint8_t *)to + done, block->bytes + offset, count);
        done += count;
    }
    return done;
}

static DebugStop note_stop(ProcessMachine *process, DebugStop stop) {
    process->stop_number++;
    if (stop == STOP_ENDING)
        process->machine.crash = debuggee_crash(process->debuggee);
    return stop;
}

/* A step works by the trap flag, which pushf would show to the program and popf would take over.
 * And it ends after each repeat of a string instruction. */
static bool must_be_run_whole(const X86Decoded *decoded) {
    const X86Effects *effects = x86_effects_of(decoded);
    bool moves_flags = ((effects->reads | effects->writes) & (1U << X86_USES_FLAGS)) &&
                       has_reg(written_registers(decoded), REG_SP) && decoded->operand_count == 0;
    bool repeats = decoded->repeat && is_string_instruction(decoded);
    return (moves_flags || repeats) && x86_flow_of(decoded) == X86_FLOW_NEXT;
}

static DebugStop step_process(Machine *machine) {
    ProcessMachine *process = process_of(machine);
    uint64_t address = linear_ip(machine->cpu);
    X86Decoded decoded;
    DebugStop stop;
    if (machine_decode(machine, address, &decoded) && must_be_run_whole(&decoded)) {
        uint64_t next = address + decoded.length;
        stop = debuggee_run_to(process->debuggee, &(Breakpoints){&next, 1, 1});
    } else {
        stop = debuggee_step(process->debuggee);
    }
    if (stop == STOP_ARRIVED)
        machine->previous = address;
    return note_stop(process, stop);
}

static DebugStop run_process_to(Machine *machine, const Breakpoints *breakpoints) {
    ProcessMachine *process = process_of(machine);
    uint64_t start = linear_ip(machine->cpu);
    DebugStop stop = debuggee_run_to(process->debuggee, breakpoints);
    if (linear_ip(machine->cpu) != start)
        machine->previous = NO_ADDRESS;
    return note_stop(process, stop);
}

static ProcessEnd finish_process(Machine *machine, bool kills) {
    return debuggee_finish(process_of(machine)->debuggee, kills);
}

static void read_process_floats(Machine *machine, FloatState *floats) {
    debuggee_read_floats(process_of(machine)->debuggee, floats);
}

static void list_process_regions(Machine *machine, MemoryRegions *regions) {
    debuggee_list_regions(process_of(machine)->debuggee, regions);
}

Machine *process_machine(Job *job, Debuggee *debuggee, unsigned bits) {
    static const MachineKind kind = {
        .step = step_process,
        .run_to = run_process_to,
        .finish = finish_process,
        .read = read_process,
        .read_floats = read_process_floats,
        .list_regions = list_process_regions,
    };
    ProcessMachine *process = ARENA_NEW(&job->arena, ProcessMachine);
    process->debuggee = debuggee;
    process->stop_number = 1;
    process->machine = (Machine){
        .kind = &kind,
        .job = job,
        .bits = bits,
        .cpu = debuggee_cpu(debuggee),
        .first_stack_pointer = linear_sp(debuggee_cpu(debuggee)),
        .output = debuggee_output(debuggee),
        .previous = NO_ADDRESS,
    };
    return &process->machine;
}
