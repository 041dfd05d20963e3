/* What the readers of both kinds of unwind table share: DWARF's and 64-bit Windows's. */
#ifndef OBJECT_UNWINDING_H
#define OBJECT_UNWINDING_H

#include <stdbool.h>
#include <stdint.h>

/* Reads as many bytes as a pointer has. */
typedef struct WordReader {
    void *context;
    bool (*read)(void *context, uint64_t address, uint64_t *word);
} WordReader;

typedef enum UnwindOutcome {
    UNWOUND,
    UNWIND_OUTERMOST, /* the function has no caller */
    UNWIND_UNKNOWN,
} UnwindOutcome;

#endif
