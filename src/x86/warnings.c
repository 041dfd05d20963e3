/* The encoder's warnings in words, each under the name by which NASM's -w options know it. */
#include "x86/encoder.h"
#include "x86/explain.h"

/* Arrays, not pointers, so that loading the program relocates nothing. */
static const struct {
    char name[20];
    char message[92];
} warnings[X86_WARNING_COUNT] = {
    [X86_WARN_BYTE] = {"number-overflow",
                       "the value does not fit in a byte; its low 8 bits are used"},
    [X86_WARN_WORD] = {"number-overflow",
                       "the value does not fit in a word; its low 16 bits are used"},
    [X86_WARN_DWORD] = {"number-overflow",
                        "the value does not fit in a dword; its low 32 bits are used"},
    [X86_WARN_UNSIGNED_BYTE] = {"number-overflow",
                                "the value is not from 0 to 255; its low 8 bits are used"},
    [X86_WARN_SIGNED_BYTE] =
        {"number-overflow", "the value is not from -128 to 127; its low 8 bits are sign-extended"},
    [X86_WARN_SIGNED_DWORD] =
        {"number-overflow",
         "the value does not fit in 32 signed bits; its low 32 bits are sign-extended"},
    [X86_WARN_DISPLACEMENT] =
        {"number-overflow", "the displacement does not fit in the address; its low bits are used"},
    [X86_WARN_ABSOLUTE] = {"ea-absolute",
                           "a constant address cannot be relative to rip; write '[abs ...]'"},
    [X86_WARN_DISPLACEMENT_SIZE] =
        {"ea-dispsize", "this size of displacement is ignored in an address without registers"},
    [X86_WARN_REGISTER_SIZE] =
        {"regsize", "the size written before a register is not its own, and is ignored"},
    [X86_WARN_NOT_LOCKABLE] =
        {"prefix-lock-error",
         "'lock' faults here: it needs an instruction that reads and writes memory"},
    [X86_WARN_LOCKED_ALREADY] = {"prefix-lock-xchg",
                                 "'xchg' with memory is locked even without 'lock'"},
    [X86_WARN_ELISION] = {"prefix-hle", "this instruction cannot start or end a lock's elision"},
    [X86_WARN_ELISION_NEEDS_LOCK] = {"prefix-hle",
                                     "'xacquire' and 'xrelease' need 'lock' with this instruction"},
    [X86_WARN_BND_DROPPED] =
        {"prefix-bnd", "a short 'jmp' leaves the bound registers alone, so 'bnd' is dropped"},
    [X86_WARN_OPERAND_SIZE] =
        {"prefix-opsize",
         "the operand-size prefix disagrees with the operands, and overrules them"},
    [X86_WARN_SEGMENT] = {"prefix-seg", "64-bit mode ignores every segment override but fs and gs"},
    [X86_WARN_OBSOLETE] = {"obsolete-removed", "processors no longer have this instruction"},
    [X86_WARN_ZEROING_STORE] = {"other", "a store with {z} faults: only a register can be zeroed"},
};

X86WarningText x86_explain_warning(X86Warning warning) {
    return (X86WarningText){warnings[warning].name, warnings[warning].message};
}
