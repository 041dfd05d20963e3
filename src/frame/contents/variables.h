/* The program's variables, and what its code is seen to do with each.
 *
 * The bytes that a variable starts with say something of it later only if nothing changes them. So
 * every use of its address is noted, and one that cannot be followed counts as a possible write. */
#ifndef FRAME_CONTENTS_VARIABLES_H
#define FRAME_CONTENTS_VARIABLES_H

#include "frame/flow/analysis.h"

typedef struct StaticAddress {
    SectionId section;
    int64_t offset;
} StaticAddress;

typedef enum VariableUse {
    VARIABLE_WRITTEN = 1 << 0,
    VARIABLE_ESCAPES = 1 << 1,       /* its address goes where it is not tracked */
    VARIABLE_HOLDS_TEXT = 1 << 2,    /* a call reads or writes it as a string */
    VARIABLE_HOLDS_ADDRESS = 1 << 3, /* from the start */

    VARIABLE_MAY_CHANGE = VARIABLE_WRITTEN | VARIABLE_ESCAPES,
} VariableUse;

/* The local labels within one are not variables of their own. */
typedef struct ProgramVariable {
    const Symbol *symbol;
    uint8_t uses;        /* VariableUse */
    bool has_other_name; /* which may be that of a group, of which this is the first */
} ProgramVariable;

typedef struct ProgramVariables {
    const FlowGraph *graph;
    bool are_listed;
    VECTOR(ProgramVariable) list; /* in order of address; made when it is first needed */
} ProgramVariables;

/* Each returns NULL if there is none. */
ProgramVariable *variable_holding(ProgramVariables *variables, StaticAddress address);
ProgramVariable *variable_starting_at(ProgramVariables *variables, StaticAddress address);
ProgramVariable *variable_right_after(const ProgramVariables *variables,
                                      const ProgramVariable *variable);

/* What a variable starts with, from an address in it to its end. Empty if it is only reserved. */
Text variable_text_from(const ProgramVariables *variables, const ProgramVariable *variable,
                        StaticAddress address);

static inline StaticAddress variable_address(const ProgramVariable *variable) {
    return (StaticAddress){variable->symbol->section, (int64_t)variable->symbol->value};
}

void variables_note_use(ProgramVariables *variables, StaticAddress address, VariableUse use);

/* Finds the address that the number in an operand stands for, whatever registers are added to it.
 * Returns false if it stands for none in this object. */
bool operand_static_address(const FlowGraph *graph, const BasicBlock *block, CodeAddress address,
                            const X86Decoded *decoded, const X86DecodedOperand *operand,
                            StaticAddress *found);

/* Whether the linker fills in the operand's number. */
bool operand_is_relocated(const FlowGraph *graph, const BasicBlock *block, CodeAddress address,
                          const X86DecodedOperand *operand);

/* Completes the uses: the addresses in data escape, and so do those in each block that has not
 * been followed. `is_followed` is by BlockId. */
void variables_note_other_uses(ProgramVariables *variables, const bool *is_followed);

#endif
