/* Instructions and forms as text, in NASM's syntax. */
#ifndef X86_SPELL_H
#define X86_SPELL_H

#include "x86/table.h"

/* "byte" to "zword", or "" for a size that has no keyword. */
const char *x86_size_keyword(unsigned size);

/* A value that is not a constant is written as "...". */
Text x86_spell_operand(Arena *arena, const X86Operand *operand);
Text x86_spell_instruction(Arena *arena, const X86Instruction *instruction);

/* As the manual has it: "add r/m32, imm8". */
Text x86_spell_form(Arena *arena, X86Mnemonic mnemonic, const X86Form *form);

#endif
