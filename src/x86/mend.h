/* What explain.c and mend.c share: an instruction that was refused, and the explanation so far. */
#ifndef X86_MEND_H
#define X86_MEND_H

#include "x86/encoder.h"
#include "x86/explain.h"
#include "x86/spell.h"

typedef struct X86Inquiry {
    Arena *arena;
    const X86Instruction *instruction;
    const X86Mode *mode;
    const char *name; /* of the mnemonic */
    X86Explanation explanation;
} X86Inquiry;

/* Gives the reason. Returns true, for a diagnosis to return in turn. */
bool x86_blame(X86Inquiry *inquiry, int operand, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds a line of advice, unless it is there already. */
void x86_advise(X86Inquiry *inquiry, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether it encodes with no warning. */
bool x86_is_sound(const X86Instruction *instruction, const X86Mode *mode);

/* Offers `mended`, followed by `remark`, if it is sound. */
bool x86_suggest(X86Inquiry *inquiry, const X86Instruction *mended, const char *remark);

/* The first operand of that kind, or X86_NO_OPERAND. */
int x86_find_operand(const X86Instruction *instruction, X86OperandKind kind);

/* Offers the instruction with each other size of one operand. */
bool x86_suggest_sizes(X86Inquiry *inquiry, unsigned at);

/* Looks for the slip in operands that no form takes. */
bool x86_diagnose_operands(X86Inquiry *inquiry);

void x86_list_nearest_forms(X86Inquiry *inquiry);

#endif
