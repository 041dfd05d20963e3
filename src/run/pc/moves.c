/* Instructions that copy a value, an address or a flag, and work nothing out. */
#include "run/pc/access.h"

static void do_nothing(UNUSED Pc *pc, UNUSED const PcInstruction *instruction) {
}

static void move(Pc *pc, const PcInstruction *instruction) {
    pc_put(pc, instruction, 0, pc_get(pc, instruction, 1));
}

/* Memory is always the first operand, so its address is used before a register in it changes. */
static void exchange(Pc *pc, const PcInstruction *instruction) {
    unsigned first = pc_get(pc, instruction, 0);
    move(pc, instruction);
    pc_put(pc, instruction, 1, first);
}

static void load_offset(Pc *pc, const PcInstruction *instruction) {
    pc_put(pc, instruction, 0, pc_address_of(pc, instruction, 1).offset);
}

static void load_pointer(Pc *pc, const PcInstruction *instruction, CpuSegment segment) {
    PcPointer pointer = pc_read_pointer(pc, pc_address_of(pc, instruction, 1));
    pc_put(pc, instruction, 0, pointer.offset);
    pc_set_segment(pc, segment, pointer.segment);
}

static void load_pointer_to_ds(Pc *pc, const PcInstruction *instruction) {
    load_pointer(pc, instruction, CPU_DS);
}

static void load_pointer_to_es(Pc *pc, const PcInstruction *instruction) {
    load_pointer(pc, instruction, CPU_ES);
}

static void look_up_in_table(Pc *pc, const PcInstruction *instruction) {
    PcPointer table = pc_pointer(pc, instruction->segment, pc_word(pc, X86_NUMBER_BX));
    pc_set_low(pc, X86_NUMBER_AX, pc_read_byte(pc, pc_beyond(table, pc_low(pc, X86_NUMBER_AX))));
}

static void copy_flags_to_ah(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_set_high(pc, X86_NUMBER_AX, pc->cpu.flags);
}

static void copy_ah_to_flags(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_set_flags(pc, PC_LOW_FLAGS, pc_high(pc, X86_NUMBER_AX));
}

static void copy_carry_to_al(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_set_low(pc, X86_NUMBER_AX, pc_flag(pc, CPU_CARRY) ? UINT8_MAX : 0);
}

static void invert_carry(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_set_flag(pc, CPU_CARRY, !pc_flag(pc, CPU_CARRY));
}

/* In each of these pairs, the opcode that sets the flag is the odd one. */

static void choose_carry(Pc *pc, const PcInstruction *instruction) {
    pc_set_flag(pc, CPU_CARRY, instruction->form->opcode & 1);
}

static void choose_direction(Pc *pc, const PcInstruction *instruction) {
    pc_set_flag(pc, CPU_DIRECTION, instruction->form->opcode & 1);
}

static void choose_interrupts(Pc *pc, const PcInstruction *instruction) {
    pc_set_flag(pc, CPU_INTERRUPTS, instruction->form->opcode & 1);
}

void pc_define_moves(Pc *pc) {
    pc_define(pc, "nop", do_nothing);
    pc_define(pc, "pause", do_nothing); /* rep nop */
    pc_define(pc, "fwait", do_nothing); /* there is no coprocessor to wait for */
    pc_define(pc, "mov", move);
    pc_define(pc, "xchg", exchange);
    pc_define(pc, "lea", load_offset);
    pc_define(pc, "lds", load_pointer_to_ds);
    pc_define(pc, "les", load_pointer_to_es);
    pc_define(pc, "xlatb", look_up_in_table);
    pc_define(pc, "lahf", copy_flags_to_ah);
    pc_define(pc, "sahf", copy_ah_to_flags);
    pc_define(pc, "salc", copy_carry_to_al);
    pc_define(pc, "cmc", invert_carry);
    pc_define(pc, "clc", choose_carry);
    pc_define(pc, "stc", choose_carry);
    pc_define(pc, "cld", choose_direction);
    pc_define(pc, "std", choose_direction);
    pc_define(pc, "cli", choose_interrupts);
    pc_define(pc, "sti", choose_interrupts);
}
