/* What an unwinder is told: for each stretch of code, a rule that finds the caller's frame. */
#ifndef FRAME_ROWS_H
#define FRAME_ROWS_H

#include "frame/flow.h"
#include "object/builder.h"

/* "The top" is the stack pointer before the call, which DWARF names the CFA. */
typedef struct Rule {
    /* The top is `base` + `offset`; or if `is_indirect`, [`base` + `slot`] + `offset`. */
    Reg base;
    bool is_indirect;
    bool is_outermost; /* there is no caller */
    bool has_depth;
    int32_t offset, slot;
    int32_t depth; /* from the return address down to the stack pointer */

    /* Where the caller's registers are, if not in themselves. */
    RegSet under_top, over_stack; /* in memory, at `places` from the top or the stack pointer */
    RegSet in_register, lost;
    int32_t places[REG_COUNT];
} Rule;

typedef struct Row {
    CodeAddress address;
    Rule rule;
} Row;

typedef VECTOR(Row) Rows;

/* Returns false, and leaves the reason in the function, if it can have no table. */
bool frames_find_rows(Frames *frames, Function *function, Rows *rows);

void frames_add_eh_frame(Frames *frames);
void frames_add_windows_tables(Frames *frames);

#endif
