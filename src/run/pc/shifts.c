/* Shifts and rotations, one place at a time as the 186 does them. The bit that leaves goes to the
 * carry flag. They differ only in direction, and in where the bit that enters comes from. */
#include "run/pc/access.h"

typedef enum ShiftDirection { SHIFT_LEFT, SHIFT_RIGHT } ShiftDirection;
typedef enum EnteringBit { ENTER_ZERO, ENTER_SIGN, ENTER_LEAVING, ENTER_CARRY } EnteringBit;

static inline void shift(Pc *pc, const PcInstruction *instruction, ShiftDirection direction,
                         EnteringBit source) {
    enum { COUNT_BITS = 0x1f };
    unsigned count = pc_get(pc, instruction, 1) & COUNT_BITS;
    if (count == 0)
        return;
    unsigned sign = pc_sign_bit(pc_size_of(instruction));
    unsigned original = pc_get(pc, instruction, 0);
    unsigned value = original;
    bool carry = pc_flag(pc, CPU_CARRY);
    for (unsigned i = 0; i < count; i++) {
        bool leaving = value & (direction == SHIFT_LEFT ? sign : 1);
        const bool entering[] = {
            [ENTER_ZERO] = false,
            [ENTER_SIGN] = value & sign,
            [ENTER_LEAVING] = leaving,
            [ENTER_CARRY] = carry,
        };
        if (direction == SHIFT_LEFT)
            value = value << 1 | entering[source];
        else
            value = value >> 1 | (entering[source] ? sign : 0);
        carry = leaving;
    }
    pc_put(pc, instruction, 0, value);
    pc_set_flag(pc, CPU_CARRY, carry);
    pc_set_flag(pc, CPU_OVERFLOW, (value ^ original) & sign); /* defined only for one place */
    bool is_rotation = source == ENTER_LEAVING || source == ENTER_CARRY;
    if (!is_rotation)
        pc_set_result_flags(pc, value, pc_size_of(instruction));
}

static void shift_left(Pc *pc, const PcInstruction *instruction) {
    shift(pc, instruction, SHIFT_LEFT, ENTER_ZERO);
}

static void shift_right(Pc *pc, const PcInstruction *instruction) {
    shift(pc, instruction, SHIFT_RIGHT, ENTER_ZERO);
}

static void shift_right_signed(Pc *pc, const PcInstruction *instruction) {
    shift(pc, instruction, SHIFT_RIGHT, ENTER_SIGN);
}

static void rotate_left(Pc *pc, const PcInstruction *instruction) {
    shift(pc, instruction, SHIFT_LEFT, ENTER_LEAVING);
}

static void rotate_right(Pc *pc, const PcInstruction *instruction) {
    shift(pc, instruction, SHIFT_RIGHT, ENTER_LEAVING);
}

static void rotate_left_through_carry(Pc *pc, const PcInstruction *instruction) {
    shift(pc, instruction, SHIFT_LEFT, ENTER_CARRY);
}

static void rotate_right_through_carry(Pc *pc, const PcInstruction *instruction) {
    shift(pc, instruction, SHIFT_RIGHT, ENTER_CARRY);
}

void pc_define_shifts(Pc *pc) {
    pc_define(pc, "shl", shift_left);
    pc_define(pc, "shr", shift_right);
    pc_define(pc, "sar", shift_right_signed);
    pc_define(pc, "rol", rotate_left);
    pc_define(pc, "ror", rotate_right);
    pc_define(pc, "rcl", rotate_left_through_carry);
    pc_define(pc, "rcr", rotate_right_through_carry);
}
