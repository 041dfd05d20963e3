/* What an instruction's operands come to, given the registers. */
#ifndef RUN_OPERANDS_H
#define RUN_OPERANDS_H

#include "frame/abi/reg_set.h"
#include "run/machine.h"

/* A decoded instruction, with the state that it is about to run in. */
typedef struct LiveInstruction {
    Machine *machine;
    CpuState cpu;
    X86Decoded decoded;
} LiveInstruction;

/* Decodes the one that `cpu` is at. */
bool live_instruction(Machine *machine, const CpuState *cpu, LiveInstruction *live);

static inline bool is_general_register(X86Register reg) {
    return x86_is_general_class(x86_registers[reg].class);
}

uint64_t register_value(const CpuState *cpu, X86Register reg);

/* Without the base of its segment, as `lea` gives it. */
uint64_t operand_offset(const LiveInstruction *live, const X86DecodedOperand *operand);

/* Of an immediate, a general register, or memory of up to 8 bytes. */
bool operand_value(const LiveInstruction *live, const X86DecodedOperand *operand, uint64_t *value);

/* The linear address that a near call, jump or return goes to. */
bool transfer_target(const LiveInstruction *live, uint64_t *target);

static inline uint64_t next_address(const LiveInstruction *live) {
    return linear_ip(&live->cpu) + live->decoded.length;
}

typedef struct MemoryAccess {
    uint64_t address; /* linear */
    unsigned size;    /* 0 if the instruction does not say */
    bool is_write;
    X86Register base, index;          /* that the address comes from */
    const X86DecodedOperand *operand; /* NULL if it is implied, as by push or movsb */
} MemoryAccess;

enum { MOST_MEMORY_ACCESSES = 3 };

typedef struct MemoryAccesses {
    MemoryAccess items[MOST_MEMORY_ACCESSES];
    size_t count;
} MemoryAccesses;

/* Of the stack, only the first word that is pushed or popped is listed; of a string, one item. */
MemoryAccesses memory_accesses(const LiveInstruction *live);

/* Such as movsb, which walks memory with si or di. */
bool is_string_instruction(const X86Decoded *decoded);

bool pushes_on_stack(const X86Decoded *decoded);

/* The general registers that it sets, named or implied, leaving out what a callee may. */
RegSet written_registers(const X86Decoded *decoded);

#endif
