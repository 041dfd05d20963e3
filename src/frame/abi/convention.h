/* The calling conventions: what a caller and a callee may expect of each other. */
#ifndef FRAME_ABI_CONVENTION_H
#define FRAME_ABI_CONVENTION_H

#include "asm/link.h"
#include "frame/abi/reg_set.h"
#include "object/target.h"

/* Windows grows a stack by one of these at a time. */
enum { STACK_PAGE = 4096 };

/* How many bytes of a Windows stack the link makes usable from the start, with no probe. */
static inline uint64_t committed_stack_size(const AsmLink *link) {
    bool has_guard_page = link->pe.subsystem < ASM_SUBSYSTEM_EFI_APPLICATION;
    return has_guard_page ? link->pe.stack_commit : UINT64_MAX;
}

enum { MOST_ARGUMENT_REGISTERS = 6, MOST_VECTOR_ARGUMENTS = 8 };

typedef struct CallingConvention {
    const char *name;
    uint8_t word_size;       /* of a general register, and of a return address */
    uint8_t general_count;   /* how many general registers the mode has */
    uint8_t stack_alignment; /* at a call */
    uint8_t shadow_size;     /* the bytes above the return address that a callee may use */
    uint16_t guard_size;     /* the bytes by which a frame may grow with no probe, on Windows */
    bool has_vector_count;   /* al tells a variadic callee how many vector arguments it has */
    bool allows_stdcall;     /* so a callee may remove its own arguments */
    bool has_argument_slots; /* a vector argument uses up a general register, and the reverse */
    uint8_t argument_count;  /* of the general registers that carry arguments */
    uint8_t vector_argument_count;
    Reg arguments[MOST_ARGUMENT_REGISTERS];
    RegSet preserved; /* the callee-saved registers */
    RegSet scratch;   /* those that are neither callee-saved nor able to hold a result */
} CallingConvention;

const CallingConvention *convention_of(const Target *target);

/* The processor's mode. */
static inline unsigned convention_bits(const CallingConvention *convention) {
    return 8U * convention->word_size;
}

/* The bytes that it takes to save a register. */
static inline uint8_t convention_save_size(const CallingConvention *convention, Reg reg) {
    return is_vector_reg(reg) ? XMM_SIZE : convention->word_size;
}

const char *convention_register_name(const CallingConvention *convention, Reg reg);

/* The name of the low `size` bytes of a general register. */
const char *sized_register_name(Reg reg, unsigned size);

/* Where Linux takes an argument: from `syscall` if `bits` is 64, or else from `int 0x80`. */
Reg system_call_register(unsigned bits, unsigned index);

/* `syscall` keeps the return address and the flags in these. */
#define SYSCALL_SCRATCH (REG_BIT(REG_CX) | REG_BIT(11))

#endif
