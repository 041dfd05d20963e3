/* Reads a program's .eh_frame, to find the caller of the function that it is in. */
#ifndef OBJECT_DWARF_READ_FRAMES_H
#define OBJECT_DWARF_READ_FRAMES_H

#include "base/bytes.h"
#include "object/dwarf/registers.h"
#include "object/unwinding.h"

typedef struct FrameTable FrameTable;

/* `address` is where the section lies in memory. What cannot be understood is passed over. */
FrameTable *dwarf_read_frames(Job *job, Span section, uint64_t address, unsigned bits);

bool dwarf_has_frame(const FrameTable *table, uint64_t address);

typedef struct UnwoundRegisters {
    uint64_t values[DWARF_REGISTER_COUNT]; /* by DWARF's numbers */
    bool is_known[DWARF_REGISTER_COUNT];
    bool was_interrupted; /* by a signal, so the return address is not that of a call */
} UnwoundRegisters;

/* Turns the registers at the instruction at `address` into the caller's. Those that the table says
 * nothing of are left as they were. */
UnwindOutcome dwarf_unwind(const FrameTable *table, uint64_t address, WordReader memory,
                           UnwoundRegisters *registers);

#endif
