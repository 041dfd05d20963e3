/* Puts into words why the encoder refused an instruction, or what it warns of. None of this runs
 * for correct code, so it takes its time. */
#ifndef X86_EXPLAIN_H
#define X86_EXPLAIN_H

#include "x86/encode.h"

enum { X86_NO_OPERAND = -1 };

typedef struct X86Explanation {
    Text reason;
    Text advice;  /* the mend or the nearest forms, a line each; may be empty */
    int operand;  /* the one at fault, or X86_NO_OPERAND */
    uint8_t bits; /* another mode in which the instruction is valid, or 0 */
} X86Explanation;

X86Explanation x86_explain_failure(Arena *arena, const X86Instruction *instruction,
                                   const X86Mode *mode);

/* The number of a bit in X86Encoding.warnings. */
typedef unsigned X86Warning;

typedef struct X86WarningText {
    const char *name; /* NASM's class, such as "number-overflow" */
    const char *message;
} X86WarningText;

X86WarningText x86_explain_warning(X86Warning warning);

/* The same message, with the operand whose value does not fit and advice about it. */
X86Explanation x86_explain_warning_in(Arena *arena, const X86Instruction *instruction,
                                      const X86Mode *mode, X86Warning warning);

#endif
