/* The mnemonics that code needs to recognise, as constants: `case X86_PUSH:`. The table's generator
 * gives these the first numbers, so adding a name here is all that it takes. */
#ifndef X86_MNEMONICS_H
#define X86_MNEMONICS_H

#include "x86/names.h"

/* clang-format off */
#define X86_NAMED_MNEMONICS(X) \
    X(ADD) X(AND) X(CALL) X(CLD) X(ENDBR32) X(ENDBR64) \
    X(ENTER) X(FWAIT) X(HLT) X(INT) X(INT3) X(JMP) X(LEA) X(LEAVE) X(MOV) \
    X(NOP) X(POP) X(PUSH) X(RET) X(STD) X(SUB) X(SYSCALL) X(VMOVDQA32) X(XCHG) X(XOR)
/* clang-format on */

#define X86_MNEMONIC_CONSTANT(name) X86_##name,
enum { X86_BEFORE_MNEMONICS = X86_NO_MNEMONIC, X86_NAMED_MNEMONICS(X86_MNEMONIC_CONSTANT) };

#endif
