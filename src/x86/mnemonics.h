/* The mnemonics that code needs to recognise, as constants: `case X86_PUSH:`. The table's generator
 * gives these the first numbers, so adding a name here is all that it takes. */
#ifndef X86_MNEMONICS_H
#define X86_MNEMONICS_H

#include "x86/names.h"

/* clang-format off */
#define X86_NAMED_MNEMONICS(X) \
    X(ADD) X(AND) X(CALL) X(CLD) X(DEC) X(ENDBR32) X(ENDBR64) X(ENTER) X(FWAIT) X(HLT) X(INC) \
    X(INT) X(INT3) X(JMP) X(LEA) X(LEAVE) X(MOV) X(MOVAPD) X(MOVAPS) X(MOVDQA) X(MOVDQU) X(MOVUPD) \
    X(MOVUPS) X(NOP) X(OR) X(POP) X(POPA) X(POPAD) X(POPF) X(POPFD) X(POPFQ) X(POPFW) X(PUSH) \
    X(PUSHA) X(PUSHAD) X(PUSHF) X(PUSHFD) X(PUSHFQ) X(PUSHFW) X(RET) X(STD) X(SUB) X(SYSCALL) \
    X(VMOVAPD) X(VMOVAPS) X(VMOVDQA) X(VMOVDQA32) X(VMOVDQU) X(VMOVUPD) X(VMOVUPS) X(VZEROUPPER) \
    X(XCHG)
/* clang-format on */

#define X86_MNEMONIC_CONSTANT(name) X86_##name,
enum { X86_BEFORE_MNEMONICS = X86_NO_MNEMONIC, X86_NAMED_MNEMONICS(X86_MNEMONIC_CONSTANT) };

#endif
