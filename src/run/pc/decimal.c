/* Binary-coded decimal. These put right the result of a binary sum of decimal digits: packed two to
 * a byte for daa and das, and one to a byte for the rest. A nibble counts to 16, so a digit that
 * has gone past 9 is corrected by 6. */
#include "run/pc/access.h"

enum { AFTER_ADDITION = 1, AFTER_SUBTRACTION = -1, LOW_NIBBLE = 0x0f };

static bool low_digit_has_carried(const Pc *pc) {
    return (pc_low(pc, X86_NUMBER_AX) & LOW_NIBBLE) > 9 || pc_flag(pc, CPU_AUXILIARY);
}

static void adjust_packed(Pc *pc, int direction) {
    int digits = pc_low(pc, X86_NUMBER_AX);
    bool low_has_carried = low_digit_has_carried(pc);
    bool high_has_carried = digits > 0x99 || pc_flag(pc, CPU_CARRY);
    if (low_has_carried)
        digits += direction * 0x06;
    bool has_borrowed = digits < 0;
    if (high_has_carried)
        digits += direction * 0x60;
    pc_set_low(pc, X86_NUMBER_AX, (unsigned)digits);
    pc_set_flag(pc, CPU_AUXILIARY, low_has_carried);
    pc_set_flag(pc, CPU_CARRY, high_has_carried || has_borrowed);
    pc_set_result_flags(pc, (unsigned)digits, PC_BYTE);
}

/* The carry goes to the next digit, which is in ah. */
static void adjust_unpacked(Pc *pc, int direction) {
    bool has_carried = low_digit_has_carried(pc);
    if (has_carried)
        pc_add_to_word(pc, X86_NUMBER_AX, direction * 0x106);
    pc_set_low(pc, X86_NUMBER_AX, pc_low(pc, X86_NUMBER_AX) & LOW_NIBBLE);
    pc_set_flag(pc, CPU_AUXILIARY, has_carried);
    pc_set_flag(pc, CPU_CARRY, has_carried);
}

static void adjust_packed_sum(Pc *pc, UNUSED const PcInstruction *instruction) {
    adjust_packed(pc, AFTER_ADDITION);
}

static void adjust_packed_difference(Pc *pc, UNUSED const PcInstruction *instruction) {
    adjust_packed(pc, AFTER_SUBTRACTION);
}

static void adjust_unpacked_sum(Pc *pc, UNUSED const PcInstruction *instruction) {
    adjust_unpacked(pc, AFTER_ADDITION);
}

static void adjust_unpacked_difference(Pc *pc, UNUSED const PcInstruction *instruction) {
    adjust_unpacked(pc, AFTER_SUBTRACTION);
}

/* The base is an operand of these two, though it is seldom written. */

static void split_digits(Pc *pc, const PcInstruction *instruction) {
    unsigned base = pc_get(pc, instruction, 0);
    if (base == 0) {
        pc_fault(pc, PC_DIVIDE_VECTOR);
        return;
    }
    unsigned number = pc_low(pc, X86_NUMBER_AX);
    pc_set_high(pc, X86_NUMBER_AX, number / base);
    pc_set_low(pc, X86_NUMBER_AX, number % base);
    pc_set_result_flags(pc, number % base, PC_BYTE);
}

static void join_digits(Pc *pc, const PcInstruction *instruction) {
    unsigned base = pc_get(pc, instruction, 0);
    uint8_t number = (uint8_t)(pc_high(pc, X86_NUMBER_AX) * base + pc_low(pc, X86_NUMBER_AX));
    pc_set_word(pc, X86_NUMBER_AX, number);
    pc_set_result_flags(pc, number, PC_BYTE);
}

void pc_define_decimal(Pc *pc) {
    pc_define(pc, "daa", adjust_packed_sum);
    pc_define(pc, "das", adjust_packed_difference);
    pc_define(pc, "aaa", adjust_unpacked_sum);
    pc_define(pc, "aas", adjust_unpacked_difference);
    pc_define(pc, "aam", split_digits);
    pc_define(pc, "aad", join_digits);
}
