/* Where a calling convention puts each argument of a call. */
#ifndef FRAME_ABI_ARGUMENTS_H
#define FRAME_ABI_ARGUMENTS_H

#include "frame/abi/convention.h"
#include "frame/abi/prototypes.h"

/* What the arguments so far have used up. It starts as all zeros. */
typedef struct ArgumentsUsed {
    unsigned general_count, vector_count;
    uint32_t stack_size;
} ArgumentsUsed;

typedef struct ArgumentPlace {
    Reg reg;         /* NO_REG if it is on the stack */
    uint32_t offset; /* from the stack pointer before the call */
} ArgumentPlace;

ArgumentPlace place_next_argument(const CallingConvention *convention, ArgumentsUsed *used,
                                  ArgumentType type, bool is_variadic);

#endif
