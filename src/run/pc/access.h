/* Reading and writing registers, flags, memory and operands.
 *
 * An address is a segment times 16, plus an offset. The offset wraps round at 64 KiB, even between
 * the two bytes of a word, and the sum wraps round at 1 MiB. */
#ifndef RUN_PC_ACCESS_H
#define RUN_PC_ACCESS_H

#include "run/pc/state.h"

static inline unsigned pc_all_ones(unsigned size) {
    return (1U << 8 * size) - 1;
}

static inline unsigned pc_sign_bit(unsigned size) {
    return 1U << (8 * size - 1);
}

/* Registers, by their X86_NUMBER. The low and high bytes of ax are al and ah. */

static inline uint16_t pc_word(const Pc *pc, unsigned number) {
    return (uint16_t)pc->cpu.general[number];
}

static inline uint8_t pc_low(const Pc *pc, unsigned number) {
    return (uint8_t)pc_word(pc, number);
}

static inline uint8_t pc_high(const Pc *pc, unsigned number) {
    return (uint8_t)(pc_word(pc, number) >> 8);
}

static inline void pc_set_word(Pc *pc, unsigned number, unsigned value) {
    pc->cpu.general[number] = (uint16_t)value;
}

static inline void pc_set_part(Pc *pc, unsigned number, unsigned size, unsigned shift,
                               unsigned value) {
    unsigned mask = pc_all_ones(size) << shift;
    pc_set_word(pc, number, (pc_word(pc, number) & ~mask) | (value << shift & mask));
}

static inline void pc_set_low(Pc *pc, unsigned number, unsigned value) {
    pc_set_part(pc, number, PC_BYTE, 0, value);
}

static inline void pc_set_high(Pc *pc, unsigned number, unsigned value) {
    pc_set_part(pc, number, PC_BYTE, 8, value);
}

static inline void pc_add_to_word(Pc *pc, unsigned number, int amount) {
    pc_set_word(pc, number, pc_word(pc, number) + (unsigned)amount);
}

/* al or ax. */
static inline unsigned pc_accumulator(const Pc *pc, unsigned size) {
    return pc_word(pc, X86_NUMBER_AX) & pc_all_ones(size);
}

static inline void pc_set_segment(Pc *pc, CpuSegment segment, unsigned value) {
    pc->cpu.segments[segment] = (uint16_t)value;
    pc->cpu.segment_bases[segment] = (uint64_t)(uint16_t)value * PC_PARAGRAPH;
}

static inline uint16_t pc_ip(const Pc *pc) {
    return (uint16_t)pc->cpu.ip;
}

static inline void pc_set_ip(Pc *pc, unsigned ip) {
    pc->cpu.ip = (uint16_t)ip;
}

static inline void pc_jump_far(Pc *pc, PcPointer target) {
    pc_set_segment(pc, CPU_CS, target.segment);
    pc_set_ip(pc, target.offset);
}

/* Flags */

enum {
    PC_LOW_FLAGS = CPU_CARRY | CPU_PARITY | CPU_AUXILIARY | CPU_ZERO | CPU_SIGN,
    PC_ALL_FLAGS = PC_LOW_FLAGS | CPU_TRAP | CPU_INTERRUPTS | CPU_DIRECTION | CPU_OVERFLOW,
    PC_FLAG_ALWAYS_SET = 1 << 1,
};

static inline bool pc_flag(const Pc *pc, CpuFlag flag) {
    return pc->cpu.flags & flag;
}

/* Takes the flags that `mask` has from `values`. */
static inline void pc_set_flags(Pc *pc, unsigned mask, unsigned values) {
    pc->cpu.flags = (pc->cpu.flags & ~mask) | (values & mask);
}

static inline void pc_set_flag(Pc *pc, CpuFlag flag, bool is_on) {
    pc_set_flags(pc, flag, is_on ? flag : 0);
}

static inline bool pc_has_even_parity(uint8_t byte) {
    enum { EVEN_NIBBLES = 0x9669 }; /* bit n is set if n has an even number of ones */
    unsigned nibble = (byte ^ byte >> 4) & 0xf;
    return EVEN_NIBBLES >> nibble & 1;
}

/* The flags that depend on the result alone. */
static inline void pc_set_result_flags(Pc *pc, unsigned result, unsigned size) {
    pc_set_flag(pc, CPU_ZERO, (result & pc_all_ones(size)) == 0);
    pc_set_flag(pc, CPU_SIGN, result & pc_sign_bit(size));
    pc_set_flag(pc, CPU_PARITY, pc_has_even_parity((uint8_t)result));
}

/* Memory */

static inline PcPointer pc_pointer(const Pc *pc, CpuSegment segment, unsigned offset) {
    return (PcPointer){pc->cpu.segments[segment], (uint16_t)offset};
}

static inline PcPointer pc_beyond(PcPointer pointer, unsigned distance) {
    return (PcPointer){pointer.segment, (uint16_t)(pointer.offset + distance)};
}

static inline uint32_t pc_linear(PcPointer pointer) {
    return ((uint32_t)pointer.segment * PC_PARAGRAPH + pointer.offset) % PC_MEMORY_SIZE;
}

static inline PcPointer pc_next_instruction(const Pc *pc) {
    return pc_pointer(pc, CPU_CS, pc_ip(pc));
}

static inline uint8_t pc_read_byte(const Pc *pc, PcPointer from) {
    return pc->memory[pc_linear(from)];
}

static inline uint16_t pc_read_word(const Pc *pc, PcPointer from) {
    return (uint16_t)(pc_read_byte(pc, from) | pc_read_byte(pc, pc_beyond(from, 1)) << 8);
}

static inline unsigned pc_read(const Pc *pc, PcPointer from, unsigned size) {
    return size == PC_BYTE ? pc_read_byte(pc, from) : pc_read_word(pc, from);
}

/* The offset is stored first. */
static inline PcPointer pc_read_pointer(const Pc *pc, PcPointer from) {
    return (PcPointer){pc_read_word(pc, pc_beyond(from, PC_WORD)), pc_read_word(pc, from)};
}

static inline void pc_write_byte(Pc *pc, PcPointer to, unsigned value) {
    uint32_t address = pc_linear(to);
    pc->memory[address] = (uint8_t)value;
    pc->is_set[address] = true;
    if (UNLIKELY(address >= pc->screen.address))
        pc_note_screen_write(pc, address);
}

static inline void pc_write(Pc *pc, PcPointer to, unsigned size, unsigned value) {
    pc_write_byte(pc, to, value);
    if (size == PC_WORD)
        pc_write_byte(pc, pc_beyond(to, 1), value >> 8);
}

static inline void pc_push(Pc *pc, unsigned value) {
    pc_add_to_word(pc, X86_NUMBER_SP, -PC_WORD);
    pc_write(pc, pc_pointer(pc, CPU_SS, pc_word(pc, X86_NUMBER_SP)), PC_WORD, value);
}

static inline uint16_t pc_pop(Pc *pc) {
    uint16_t value = pc_read_word(pc, pc_pointer(pc, CPU_SS, pc_word(pc, X86_NUMBER_SP)));
    pc_add_to_word(pc, X86_NUMBER_SP, PC_WORD);
    return value;
}

/* What a far call or an interrupt returns to. */

static inline void pc_push_far_return(Pc *pc) {
    pc_push(pc, pc->cpu.segments[CPU_CS]);
    pc_push(pc, pc_ip(pc));
}

static inline void pc_pop_far_return(Pc *pc) {
    pc_set_ip(pc, pc_pop(pc));
    pc_set_segment(pc, CPU_CS, pc_pop(pc));
}

/* Operands, by their place in the instruction */

static inline PcPointer pc_address_of(const Pc *pc, const PcInstruction *instruction, unsigned at) {
    const PcOperand *memory = &instruction->operands[at];
    unsigned offset = (unsigned)memory->value + pc_word(pc, memory->base);
    return pc_pointer(pc, instruction->segment, offset + pc_word(pc, memory->index));
}

static inline unsigned pc_size_of(const PcInstruction *instruction) {
    return instruction->operands[0].size;
}

static inline unsigned pc_get(const Pc *pc, const PcInstruction *instruction, unsigned at) {
    const PcOperand *operand = &instruction->operands[at];
    if (operand->place == PC_IN_REGISTER)
        return (unsigned)pc_word(pc, operand->number) >> operand->shift &
               pc_all_ones(operand->size);
    if (operand->place == PC_IN_CODE)
        return operand->value;
    if (operand->place == PC_IN_MEMORY)
        return pc_read(pc, pc_address_of(pc, instruction, at), operand->size);
    return pc->cpu.segments[operand->number];
}

static inline void pc_put(Pc *pc, const PcInstruction *instruction, unsigned at, unsigned value) {
    const PcOperand *operand = &instruction->operands[at];
    if (operand->place == PC_IN_REGISTER) {
        pc_set_part(pc, operand->number, operand->size, operand->shift, value);
    } else if (operand->place == PC_IN_MEMORY) {
        pc_write(pc, pc_address_of(pc, instruction, at), operand->size, value);
    } else {
        pc_set_segment(pc, operand->number, value);
        /* Nothing may use the stack between the setting of ss and that of sp. */
        pc->skips_trap = operand->number == CPU_SS;
    }
}

/* arithmetic.c */

/* Sets the flags as subtracting `right` from `left` would. */
void pc_compare(Pc *pc, unsigned left, unsigned right, unsigned size);

#endif
