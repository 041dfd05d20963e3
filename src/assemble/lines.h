/* Remembers which line made which bytes, for debug information, the analysis of frames and the
 * linker's messages. */
#ifndef ASSEMBLE_LINES_H
#define ASSEMBLE_LINES_H

#include "assemble/state.h"

/* For the statement that starts at Assembler.line_start. It is taken for an instruction. */
void mark_line(Assembler *as);

static inline void mark_line_as_data(Assembler *as) {
    if (as->wants_lines && as->output->section != SECTION_ABSOLUTE)
        VECTOR_LAST(&as->line_marks).bits = 0;
}

/* Fills in Object.lines, in order of section and then of offset, and puts Assembler.checked_lines
 * in the same order. */
void add_lines(Assembler *as);

#endif
