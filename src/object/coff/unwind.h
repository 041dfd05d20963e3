/* Reads the unwind tables of a 64-bit Windows program or DLL, to find a function's caller. */
#ifndef OBJECT_COFF_UNWIND_H
#define OBJECT_COFF_UNWIND_H

#include "object/coff/image.h"
#include "object/unwinding.h"

/* The entry that covers an RVA, or NULL. A function that never moves the stack pointer has none. */
const PeFunctionEntry *pe_function_at(const PeImage *image, uint64_t address);

enum { PE_REGISTER_COUNT = 16 };

typedef struct PeRegisters {
    uint64_t general[PE_REGISTER_COUNT]; /* by their numbers in the encoding */
    uint32_t known;                      /* a bit for each */
    uint64_t return_address;
} PeRegisters;

/* Turns the registers at an RVA, which is not in an epilogue, into the caller's. Those that the
 * table says nothing of are left as they were. */
UnwindOutcome pe_unwind(const PeImage *image, uint64_t address, WordReader memory,
                        PeRegisters *registers);

#endif
