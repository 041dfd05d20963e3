/* Pushing, popping, and the frames of functions. */
#include "run/pc/access.h"

static void push(Pc *pc, const PcInstruction *instruction) {
    pc_push(pc, pc_get(pc, instruction, 0));
}

static void pop(Pc *pc, const PcInstruction *instruction) {
    pc_put(pc, instruction, 0, pc_pop(pc));
}

static void push_flags(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_push(pc, pc->cpu.flags);
}

static void pop_flags(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_set_flags(pc, PC_ALL_FLAGS, pc_pop(pc));
}

static void push_all(Pc *pc, UNUSED const PcInstruction *instruction) {
    uint16_t sp = pc_word(pc, X86_NUMBER_SP);
    for (unsigned number = X86_NUMBER_AX; number <= X86_NUMBER_DI; number++)
        pc_push(pc, number == X86_NUMBER_SP ? sp : pc_word(pc, number));
}

static void pop_all(Pc *pc, UNUSED const PcInstruction *instruction) {
    for (int number = X86_NUMBER_DI; number >= X86_NUMBER_AX; number--) {
        uint16_t value = pc_pop(pc);
        if (number != X86_NUMBER_SP)
            pc_set_word(pc, (unsigned)number, value);
    }
}

/* A nested function also gets a display: the frame pointers of the functions around it, copied from
 * its caller's frame, and then its own. */
static void enter_frame(Pc *pc, const PcInstruction *instruction) {
    enum { DEPTH_BITS = 0x1f };
    unsigned depth = pc_get(pc, instruction, 1) & DEPTH_BITS;
    uint16_t outer_frame = pc_word(pc, X86_NUMBER_BP);
    pc_push(pc, outer_frame);
    uint16_t frame = pc_word(pc, X86_NUMBER_SP);
    for (unsigned level = 1; level < depth; level++)
        pc_push(pc, pc_read_word(pc, pc_pointer(pc, CPU_SS, outer_frame - level * PC_WORD)));
    if (depth > 0)
        pc_push(pc, frame);
    pc_set_word(pc, X86_NUMBER_BP, frame);
    pc_add_to_word(pc, X86_NUMBER_SP, -(int)pc_get(pc, instruction, 0));
}

static void leave_frame(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_set_word(pc, X86_NUMBER_SP, pc_word(pc, X86_NUMBER_BP));
    pc_set_word(pc, X86_NUMBER_BP, pc_pop(pc));
}

void pc_define_stack(Pc *pc) {
    pc_define(pc, "push", push);
    pc_define(pc, "pop", pop);
    pc_define(pc, "pushf", push_flags);
    pc_define(pc, "popf", pop_flags);
    pc_define(pc, "pusha", push_all);
    pc_define(pc, "popa", pop_all);
    pc_define(pc, "enter", enter_frame);
    pc_define(pc, "leave", leave_frame);
}
