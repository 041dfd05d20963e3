/* Reads the operands of an instruction into the form that the encoder takes. */
#ifndef ASSEMBLE_OPERAND_H
#define ASSEMBLE_OPERAND_H

#include "assemble/label.h"

/* An instruction, with what is needed to work its operands out again. */
typedef struct Instruction {
    X86Instruction x86;
    Expression expressions[X86_MAX_OPERANDS]; /* with no code for a bare register or number */
    Columns columns;                          /* of the mnemonic */
    bool is_tentative;
} Instruction;

/* Returns false after an error. */
bool add_prefix(Assembler *as, X86Instruction *instruction, X86Prefix prefix, Token token);

/* The text of the {decorator} at `at` in lower case, braces and all; empty if there is none. Sets
 * `end` to the token after it. */
Text read_braced(Assembler *as, const Token *at, const Token **end);

/* Reads to the end of the line. Returns false after an error. */
bool read_operands(Assembler *as, const Token *at, Instruction *instruction);

/* Works out the registers and the value of an operand whose `kind` is X86_MEMORY or else not yet
 * known. Returns false after an error. */
bool evaluate_operand(Assembler *as, Code code, Columns columns, LabelId own_base,
                      X86Operand *operand, bool *is_tentative);

#endif
