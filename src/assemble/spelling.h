/* Finds the word that a misspelt one was meant to be. */
#ifndef ASSEMBLE_SPELLING_H
#define ASSEMBLE_SPELLING_H

#include "assemble/label.h"

/* Of the mnemonics and directives at most `slips` away; empty if there is none. */
Text nearest_operation(Assembler *as, Atom name, unsigned slips);

/* Of the multi-line macros; empty if there is none. */
Text nearest_macro(Assembler *as, Atom name);

/* Of the registers and sizes; empty if there is none. */
Text nearest_operand_word(Assembler *as, Atom name);

/* Of the labels that are defined or imported, or NULL. */
const Label *nearest_label(Assembler *as, Text name);

#endif
