/* Addition, subtraction and logic.
 *
 * Sums are worked out wider than their operands. Each bit of a sum is the two operands' bits and
 * the carry into that place, so `left ^ right ^ sum` is all the carries, and three flags are just
 * those at certain places. The same goes for a difference and its borrows. */
#include "run/pc/access.h"

static inline unsigned with_sum_flags(Pc *pc, unsigned left, unsigned right, unsigned sum,
                                      unsigned size) {
    enum { SECOND_NIBBLE = 0x10 };
    unsigned carries = left ^ right ^ sum;
    bool into_sign = carries & pc_sign_bit(size);
    bool out_of_sign = carries & pc_sign_bit(size) << 1;
    pc_set_flag(pc, CPU_CARRY, out_of_sign);
    pc_set_flag(pc, CPU_OVERFLOW, into_sign != out_of_sign);
    pc_set_flag(pc, CPU_AUXILIARY, carries & SECOND_NIBBLE);
    pc_set_result_flags(pc, sum, size);
    return sum;
}

void pc_compare(Pc *pc, unsigned left, unsigned right, unsigned size) {
    with_sum_flags(pc, left, right, left - right, size);
}

static inline void add_to_target(Pc *pc, const PcInstruction *instruction, unsigned right,
                                 bool carry) {
    unsigned left = pc_get(pc, instruction, 0);
    unsigned sum = with_sum_flags(pc, left, right, left + right + carry, pc_size_of(instruction));
    pc_put(pc, instruction, 0, sum);
}

static inline void take_from_target(Pc *pc, const PcInstruction *instruction, unsigned right,
                                    bool borrow) {
    unsigned left = pc_get(pc, instruction, 0);
    unsigned rest = with_sum_flags(pc, left, right, left - right - borrow, pc_size_of(instruction));
    pc_put(pc, instruction, 0, rest);
}

static void add(Pc *pc, const PcInstruction *instruction) {
    add_to_target(pc, instruction, pc_get(pc, instruction, 1), false);
}

static void add_with_carry(Pc *pc, const PcInstruction *instruction) {
    add_to_target(pc, instruction, pc_get(pc, instruction, 1), pc_flag(pc, CPU_CARRY));
}

static void subtract(Pc *pc, const PcInstruction *instruction) {
    take_from_target(pc, instruction, pc_get(pc, instruction, 1), false);
}

static void subtract_with_borrow(Pc *pc, const PcInstruction *instruction) {
    take_from_target(pc, instruction, pc_get(pc, instruction, 1), pc_flag(pc, CPU_CARRY));
}

static void compare(Pc *pc, const PcInstruction *instruction) {
    pc_compare(pc, pc_get(pc, instruction, 0), pc_get(pc, instruction, 1), pc_size_of(instruction));
}

/* inc and dec keep the carry, so that they can count in a loop of adc. */

static void increment(Pc *pc, const PcInstruction *instruction) {
    bool carry = pc_flag(pc, CPU_CARRY);
    add_to_target(pc, instruction, 1, false);
    pc_set_flag(pc, CPU_CARRY, carry);
}

static void decrement(Pc *pc, const PcInstruction *instruction) {
    bool carry = pc_flag(pc, CPU_CARRY);
    take_from_target(pc, instruction, 1, false);
    pc_set_flag(pc, CPU_CARRY, carry);
}

static void negate(Pc *pc, const PcInstruction *instruction) {
    unsigned value = pc_get(pc, instruction, 0);
    pc_compare(pc, 0, value, pc_size_of(instruction));
    pc_put(pc, instruction, 0, 0 - value);
}

static inline void set_logic_flags(Pc *pc, unsigned result, unsigned size) {
    pc_set_flags(pc, CPU_CARRY | CPU_OVERFLOW | CPU_AUXILIARY, 0);
    pc_set_result_flags(pc, result, size);
}

static inline void put_logic(Pc *pc, const PcInstruction *instruction, unsigned result) {
    set_logic_flags(pc, result, pc_size_of(instruction));
    pc_put(pc, instruction, 0, result);
}

static void and_bits(Pc *pc, const PcInstruction *instruction) {
    put_logic(pc, instruction, pc_get(pc, instruction, 0) & pc_get(pc, instruction, 1));
}

static void or_bits(Pc *pc, const PcInstruction *instruction) {
    put_logic(pc, instruction, pc_get(pc, instruction, 0) | pc_get(pc, instruction, 1));
}

static void xor_bits(Pc *pc, const PcInstruction *instruction) {
    put_logic(pc, instruction, pc_get(pc, instruction, 0) ^ pc_get(pc, instruction, 1));
}

static void test_bits(Pc *pc, const PcInstruction *instruction) {
    unsigned common = pc_get(pc, instruction, 0) & pc_get(pc, instruction, 1);
    set_logic_flags(pc, common, pc_size_of(instruction));
}

static void invert_bits(Pc *pc, const PcInstruction *instruction) {
    pc_put(pc, instruction, 0, ~pc_get(pc, instruction, 0));
}

void pc_define_arithmetic(Pc *pc) {
    pc_define(pc, "add", add);
    pc_define(pc, "adc", add_with_carry);
    pc_define(pc, "sub", subtract);
    pc_define(pc, "sbb", subtract_with_borrow);
    pc_define(pc, "cmp", compare);
    pc_define(pc, "inc", increment);
    pc_define(pc, "dec", decrement);
    pc_define(pc, "neg", negate);
    pc_define(pc, "and", and_bits);
    pc_define(pc, "or", or_bits);
    pc_define(pc, "xor", xor_bits);
    pc_define(pc, "test", test_bits);
    pc_define(pc, "not", invert_bits);
}
