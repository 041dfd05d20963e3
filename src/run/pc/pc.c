/* The cycle of a processor: fetch the instruction at cs:ip, move ip past it, and do what it says.
 * An instruction that cannot finish just stops the program; the registers are then put back. */
#include "base/host/console.h"
#include "run/pc/access.h"

#include <assert.h>

void pc_stop(Pc *pc, PcStatus status) {
    pc->step.status = status;
    pc->is_eventful = true;
}

void pc_stop_because(Pc *pc, PcStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pc->step.problem = text_format_list(&pc->step_arena, format, arguments).data;
    va_end(arguments);
    pc_stop(pc, status);
}

void pc_exit(Pc *pc, uint8_t exit_status) {
    pc->step.exit_status = exit_status;
    pc_stop(pc, PC_EXITED);
}

void pc_define(Pc *pc, const char *mnemonic, PcOperation *operation) {
    X86Mnemonic number = x86_find_mnemonic(text_of(mnemonic));
    assert(number != X86_NO_MNEMONIC);
    pc->operations[number] = operation;
}

static void define_instructions(Pc *pc) {
    pc->operations = ARENA_ARRAY(&pc->job->arena, PcOperation *, x86_mnemonic_limit());
    pc_define_arithmetic(pc);
    pc_define_branches(pc);
    pc_define_decimal(pc);
    pc_define_moves(pc);
    pc_define_multiplication(pc);
    pc_define_shifts(pc);
    pc_define_stack(pc);
    pc_define_strings(pc);
    pc_define_system(pc);
}

void pc_restore_terminal(Pc *pc) {
    ansi_finish(&pc->screen.ansi);
    console_restore();
}

static void release_pc(void *pc) {
    pc_restore_terminal(pc);
}

Pc *pc_new(Job *job, const PcProgram *program) {
    Pc *pc = job_allocate_zeroed(job, 1, sizeof *pc);
    pc->job = job;
    pc->kind = program->kind;
    pc->step_arena = arena_new(job);
    pc->is_eventful = true; /* so that the first step begins by clearing `step` */
    define_instructions(pc);
    pc_open_screen(pc);
    pc_open_keyboard(pc);
    pc_install_services(pc);
    pc_load(pc, program);
    job_defer(job, release_pc, pc);
    return pc;
}

void pc_describe_services(Pc *pc) {
    pc->describes_services = true;
}

static void execute(Pc *pc, const PcInstruction *instruction) {
    pc->skips_trap = false;
    pc_set_ip(pc, pc_ip(pc) + instruction->length);
    instruction->operation(pc, instruction);
    if (UNLIKELY(pc->cpu.segments[CPU_CS] == PC_ROM_SEGMENT))
        pc_enter_rom(pc);
    if (UNLIKELY(pc->before.flags & CPU_TRAP))
        pc_trap(pc);
}

/* This is asked now, and not at the next fetch, so that the instruction at fault gets the blame. */
static void check_destination(Pc *pc, const PcInstruction *instruction) {
    PcPointer next = pc_next_instruction(pc);
    if (LIKELY(pc->is_set[pc_linear(next)]) || pc_has_stopped(pc))
        return;
    bool has_jumped = next.segment != pc->before.segments[CPU_CS] ||
                      next.offset != (uint16_t)(pc->before.ip + instruction->length);
    X86Flow flow = x86_effects[instruction->form->effects].flow;
    if (has_jumped || flow == X86_FLOW_JUMP || flow == X86_FLOW_CALL)
        pc_refuse_destination(pc);
    else
        pc_refuse_running_on(pc);
}

static NOINLINE void forget_events(Pc *pc) {
    pc->step = (PcStep){.service = TEXT(""), .output = TEXT("")};
    pc->is_eventful = false;
    arena_clear(&pc->step_arena);
    pc_forget_output(pc);
}

static NOINLINE void report_events(Pc *pc) {
    pc_flush_screen(pc);
    if (!pc_has_stopped(pc))
        return;
    pc->cpu = pc->before;
    pc_restore_terminal(pc);
}

const PcStep *pc_step(Pc *pc) {
    if (UNLIKELY(pc->is_eventful))
        forget_events(pc);
    pc->before = pc->cpu;
    const PcInstruction *instruction = pc_fetch(pc);
    if (LIKELY(instruction)) {
        execute(pc, instruction);
        check_destination(pc, instruction);
    }
    if (UNLIKELY(pc->is_eventful))
        report_events(pc);
    return &pc->step;
}

const CpuState *pc_cpu(const Pc *pc) {
    return &pc->cpu;
}

Span pc_memory(const Pc *pc) {
    return (Span){pc->memory, PC_MEMORY_SIZE};
}
