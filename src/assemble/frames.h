/* The assembler's side of debug information, unwind tables and the checker. */
#ifndef ASSEMBLE_FRAMES_H
#define ASSEMBLE_FRAMES_H

#include "assemble/state.h"

/* frame_pragmas.c: `at` follows the namespace. Both return as a DirectiveHandler does. */
const Token *read_frame_pragma(Assembler *as, const Token *at);
const Token *read_check_pragma(Assembler *as, const Token *at);

/* The class of warning for each FindingClass but the last. */
static inline Warning warning_for_finding(FindingClass class) {
    return (Warning)(WARN_CHECK_ALIGN + (int)class);
}

/* Adds what the options ask for to the finished object, and holds the findings as warnings. */
void describe_frames(Assembler *as);

/* Says why functions have no unwind table. Held messages should be flushed first. */
void explain_missing_tables(Assembler *as);

#endif
