/* The checker walks each routine's settled states once more. It speaks only of what some path
 * through the code is sure to do, and is silent wherever the analysis lost track. */
#ifndef FRAME_CHECKER_H
#define FRAME_CHECKER_H

#include "frame/flow.h"

typedef struct Checker {
    Frames *frames;
    const Convention *convention;
    Findings findings;
    Arena scratch; /* for the texts of one block */
    Atoms said;    /* an address and a class for each finding, so that shared code gets it once */

    Routine *routine;
    Text name;
    bool is_public; /* it is exported, and nothing in this file shows it to have private terms */
    BlockId block;
    CodeAddress changes[REG_COUNT]; /* where each register lost its value from entry */
    CodeAddress direction_set;
} Checker;

/* `cause` is the address that the mend is about, or NOWHERE. */
void checker_report(Checker *checker, FindingClass class, CodeAddress address, Text message,
                    CodeAddress cause, Text mend);

#define FORMAT(checker, ...) text_format(&(checker)->scratch, __VA_ARGS__)

static inline const char *reg_name(const Checker *checker, unsigned reg) {
    return convention_register_name(checker->convention, (Reg)reg).data;
}

static inline Text import_name(const Checker *checker, SymbolId id) {
    return checker->frames->program.object->symbols.items[id].name;
}

/* check_calls.c: `state` is the one before the step. */
void checker_look_at_step(Checker *checker, const State *state, const Step *step);

/* check_exits.c: for the block at hand, with the state at its end. */
void checker_look_at_exit(Checker *checker, const State *state);
/* Once all the blocks have been seen. */
void checker_look_at_joins(Checker *checker);

#endif
