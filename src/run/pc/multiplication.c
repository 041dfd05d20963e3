/* Multiplication and division. A product or a dividend is twice as wide as the operand: it is in ax
 * for a byte, and in dx:ax for a word. */
#include "run/pc/access.h"

static uint32_t get_double(const Pc *pc, unsigned size) {
    uint32_t high = size == PC_WORD ? pc_word(pc, X86_NUMBER_DX) : 0;
    return high << 16 | pc_word(pc, X86_NUMBER_AX);
}

static void put_halves(Pc *pc, unsigned size, int64_t high, int64_t low) {
    pc_set_part(pc, X86_NUMBER_AX, size, 0, (unsigned)low);
    if (size == PC_WORD)
        pc_set_word(pc, X86_NUMBER_DX, (unsigned)high);
    else
        pc_set_high(pc, X86_NUMBER_AX, (unsigned)high);
}

static void put_double(Pc *pc, unsigned size, int64_t value) {
    put_halves(pc, size, (uint32_t)value >> 8 * size, value);
}

static void note_whether_it_fits(Pc *pc, bool fits) {
    pc_set_flag(pc, CPU_CARRY, !fits);
    pc_set_flag(pc, CPU_OVERFLOW, !fits);
}

static int64_t get_signed(const Pc *pc, const PcInstruction *instruction, unsigned at) {
    return sign_extend(pc_get(pc, instruction, at), pc_size_of(instruction));
}

static void multiply(Pc *pc, const PcInstruction *instruction) {
    unsigned size = pc_size_of(instruction);
    uint32_t product = pc_accumulator(pc, size) * pc_get(pc, instruction, 0);
    put_double(pc, size, product);
    note_whether_it_fits(pc, fits_unsigned(product, size));
}

static void multiply_signed(Pc *pc, const PcInstruction *instruction) {
    unsigned size = pc_size_of(instruction);
    int64_t product;
    if (instruction->operand_count == 1) {
        product = sign_extend(pc_accumulator(pc, size), size) * get_signed(pc, instruction, 0);
        put_double(pc, size, product);
    } else {
        product = get_signed(pc, instruction, 1) * get_signed(pc, instruction, 2);
        pc_put(pc, instruction, 0, (unsigned)product);
    }
    note_whether_it_fits(pc, fits_signed(product, size));
}

static void divide(Pc *pc, const PcInstruction *instruction) {
    unsigned size = pc_size_of(instruction);
    uint32_t dividend = get_double(pc, size);
    uint32_t divisor = pc_get(pc, instruction, 0);
    if (divisor == 0 || !fits_unsigned(dividend / divisor, size))
        pc_fault(pc, PC_DIVIDE_VECTOR);
    else
        put_halves(pc, size, dividend % divisor, dividend / divisor);
}

static void divide_signed(Pc *pc, const PcInstruction *instruction) {
    unsigned size = pc_size_of(instruction);
    int64_t dividend = sign_extend(get_double(pc, size), 2 * size);
    int64_t divisor = get_signed(pc, instruction, 0);
    if (divisor == 0 || !fits_signed(dividend / divisor, size))
        pc_fault(pc, PC_DIVIDE_VECTOR);
    else
        put_halves(pc, size, dividend % divisor, dividend / divisor);
}

/* cbw and cwd make a dividend for idiv. */
static void widen(Pc *pc, unsigned size) {
    put_double(pc, size, sign_extend(pc_accumulator(pc, size), size));
}

static void widen_byte(Pc *pc, UNUSED const PcInstruction *instruction) {
    widen(pc, PC_BYTE);
}

static void widen_word(Pc *pc, UNUSED const PcInstruction *instruction) {
    widen(pc, PC_WORD);
}

void pc_define_multiplication(Pc *pc) {
    pc_define(pc, "mul", multiply);
    pc_define(pc, "imul", multiply_signed);
    pc_define(pc, "div", divide);
    pc_define(pc, "idiv", divide_signed);
    pc_define(pc, "cbw", widen_byte);
    pc_define(pc, "cwd", widen_word);
}
