/* Says why an instruction was refused. */
#include "x86/explain.h"
#include "x86/encoder.h"

X86Explanation x86_explain_failure(Arena *arena, const X86Instruction *instruction,
                                   const X86Mode *mode) {
    Text reason = text_format(arena, "`%.*s` has no form for these operands in %u-bit mode",
                              TEXT_ARGS(x86_mnemonic_name(instruction->mnemonic)), mode->bits);
    return (X86Explanation){reason, TEXT(""), X86_NO_OPERAND, 0};
}
