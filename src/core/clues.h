/* What a source's instructions give away about the machine and the system that it was written for.
 * A core looks for these only if nobody has chosen the format. */
#ifndef CORE_CLUES_H
#define CORE_CLUES_H

#include "source/message.h"

typedef enum Clue {
    /* Of 32-bit code. No 64-bit program that works has one of these without CLUE_64_BITS... */
    CLUE_BITS_32,
    CLUE_NOT_IN_64_BITS, /* such an instruction is left out, with no error */
    CLUE_STACK_IS_ESP,
    CLUE_FRAME_IS_EBP,
    CLUE_STDCALL_NAME,
    /* ...but it may have these. */
    CLUE_INT_80,
    CLUE_PUSHED_ARGUMENT,

    CLUE_64_BITS,      /* `bits 64`, `syscall`, or what only that mode has; it ends the search */
    CLUE_64_BIT_HABIT, /* `rel`, an address in a `dq`, or an argument in a register */

    CLUE_BITS_16,
    CLUE_DOS_CALL,
    CLUE_BIOS_CALL,
    CLUE_BOOT_SIGNATURE,

    CLUE_HAS_GLOBAL,
    CLUE_MAY_NEED_LIBRARY, /* it has `main`, or imports something */
    CLUE_COUNT,
} Clue;

/* A bit for each Clue. */
typedef uint32_t ClueSet;

static inline ClueSet clue_bit(Clue clue) {
    return 1U << clue;
}

static inline bool has_clue(ClueSet set, Clue clue) {
    return set & clue_bit(clue);
}

typedef struct Clues {
    ClueSet found;
    Place places[CLUE_COUNT]; /* the first instruction that gave each, as the user sees it */
} Clues;

#endif
