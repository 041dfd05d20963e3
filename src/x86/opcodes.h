/* The instruction table's index by opcode, which the generator emits for the decoder.
 *
 * An opcode leads to a short run of candidate forms. Everything else that can tell forms apart is
 * summed up in one word of facts, and each candidate lists the facts that rule it out, so one AND
 * tests it. */
#ifndef X86_OPCODES_H
#define X86_OPCODES_H

#include "x86/table.h"

/* Bit numbers. Where a range is given, exactly one bit of it is set. */
typedef enum X86Fact {
    X86_FACT_SIZES,                              /* + x86_size_state() */
    X86_FACT_ADDRESS_BITS = X86_FACT_SIZES + 12, /* + bits / 32 */
    X86_FACT_REPEAT = X86_FACT_ADDRESS_BITS + 3, /* + 0 for neither, 1 for F3, 2 for F2 */
    X86_FACT_LENGTH = X86_FACT_REPEAT + 3,       /* + VEX.L, or X86_LENGTH_IS_ROUNDING */
    X86_FACT_DIGIT = X86_FACT_LENGTH + 5,        /* + ModRM.reg */
    X86_FACT_RM = X86_FACT_DIGIT + 8,            /* + ModRM.r/m if it is a register, or else 8 */
    X86_FACT_MEMORY = X86_FACT_RM + 8,
    X86_FACT_NO_SIB,
    X86_FACT_REX_B,
    X86_FACT_VVVV, /* names a register other than the first */
    X86_FACT_MASK,
    X86_FACT_ZEROING,
    X86_FACT_BROADCAST,
    X86_FACT_WAIT, /* + whether 9B came first */
} X86Fact;

enum { X86_LENGTH_IS_ROUNDING = 4 };

static inline uint64_t x86_fact(unsigned fact) {
    return (uint64_t)1 << fact;
}

static inline unsigned x86_size_state(unsigned mode_bits, bool has_66, bool has_w) {
    return mode_bits / 32 * 4 + has_66 * 2U + has_w;
}

static inline unsigned x86_operand_bits(unsigned mode_bits, bool has_66, bool has_w) {
    return has_w ? 64 : (mode_bits == 16) != has_66 ? 16 : 32;
}

typedef struct X86Candidate {
    uint64_t rejects; /* X86Fact */
    /* Prefixes that mean nothing to the form. One that has a use for them is preferred. */
    uint32_t ignores;
    uint16_t form;
    X86Mnemonic mnemonic;
} X86Candidate;

/* XOP's maps are numbered from 8, so VEX and XOP can share their rows. */
enum { X86_VEX_ROWS = 4, X86_EVEX_ROWS = X86_VEX_ROWS + 11, X86_ROW_COUNT = X86_EVEX_ROWS + 8 };

static inline unsigned x86_opcode_row(X86Scheme scheme, unsigned map) {
    return map + (scheme == X86_LEGACY ? 0U : scheme == X86_EVEX ? X86_EVEX_ROWS : X86_VEX_ROWS);
}

/* With k = row * 256 + opcode, the candidates run from x86_first_candidates[k] to [k + 1]. */
extern const uint16_t x86_first_candidates[X86_ROW_COUNT * 256 + 1];
extern const X86Candidate x86_candidates[];

#endif
