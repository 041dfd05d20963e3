/* Says why an instruction was refused.
 *
 * The encoder reports little, since it must be fast. The rest is found by experiment: change one
 * thing, encode again, and if that works then the thing was the fault and the change is the mend.
 * So every mend that is offered is known to assemble. This file tries the circumstances (the mode,
 * the processor, the address); mend.c tries the operands. */
#include "x86/mend.h"

#include <inttypes.h>

bool x86_blame(X86Inquiry *inquiry, int operand, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    inquiry->explanation.reason = text_format_list(inquiry->arena, format, arguments);
    va_end(arguments);
    inquiry->explanation.operand = operand;
    return true;
}

void x86_advise(X86Inquiry *inquiry, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text line = text_format_list(inquiry->arena, format, arguments);
    va_end(arguments);
    Text *advice = &inquiry->explanation.advice;
    if (advice->length == 0)
        *advice = line;
    else if (!strstr(advice->data, line.data))
        *advice = text_format(inquiry->arena, "%s\n%s", advice->data, line.data);
}

bool x86_is_sound(const X86Instruction *instruction, const X86Mode *mode) {
    X86Encoding encoding;
    return x86_encode(instruction, mode, &encoding) && encoding.warnings == 0;
}

bool x86_suggest(X86Inquiry *inquiry, const X86Instruction *mended, const char *remark) {
    if (!x86_is_sound(mended, inquiry->mode))
        return false;
    x86_advise(inquiry, "%s '%s'%s", inquiry->explanation.advice.length ? "or" : "write",
               x86_spell_instruction(inquiry->arena, mended).data, remark);
    return true;
}

int x86_find_operand(const X86Instruction *instruction, X86OperandKind kind) {
    for (int at = 0; at < instruction->operand_count; at++) {
        if (instruction->operands[at].kind == kind)
            return at;
    }
    return X86_NO_OPERAND;
}

typedef struct Culprit {
    int operand;
    X86Register reg;
} Culprit;

/* The first register, in an address or not, that has one of `traits`. */
static Culprit find_register(const X86Instruction *instruction, unsigned traits) {
    for (int at = 0; at < instruction->operand_count; at++) {
        const X86Operand *operand = &instruction->operands[at];
        if (operand->kind == X86_REGISTER && (x86_registers[operand->reg].traits & traits))
            return (Culprit){at, operand->reg};
        for (unsigned i = 0; i < 2 && operand->kind == X86_MEMORY; i++) {
            if (x86_registers[operand->terms[i]].traits & traits)
                return (Culprit){at, operand->terms[i]};
        }
    }
    return (Culprit){X86_NO_OPERAND, X86_NO_REGISTER};
}

static uint8_t find_valid_mode(const X86Instruction *instruction, X86Mode mode) {
    static const uint8_t likeliest_first[] = {32, 64, 16};
    unsigned current = mode.bits;
    for (size_t i = 0; i < COUNT_OF(likeliest_first); i++) {
        X86Encoding encoding;
        mode.bits = likeliest_first[i];
        if (mode.bits != current && x86_encode(instruction, &mode, &encoding))
            return mode.bits;
    }
    return 0;
}

static bool diagnose_mode(X86Inquiry *inquiry) {
    const X86Instruction *instruction = inquiry->instruction;
    unsigned bits = inquiry->mode->bits;
    Culprit wide = find_register(instruction, X86_NEEDS_REX | X86_NEEDS_64_BITS | X86_IS_64_BITS);
    if (bits != 64 && wide.reg)
        return x86_blame(inquiry, wide.operand, "'%s' exists only in 64-bit mode",
                         x86_register_name(wide.reg).data);
    if (inquiry->explanation.bits == 0)
        return false;
    for (unsigned at = 0; at < instruction->operand_count; at++) {
        if (x86_suggest_sizes(inquiry, at))
            return x86_blame(
                inquiry, (int)at, "'%s' cannot take '%s' in %u-bit mode", inquiry->name,
                x86_spell_operand(inquiry->arena, &instruction->operands[at]).data, bits);
    }
    return x86_blame(inquiry, X86_NO_OPERAND, "'%s' is not valid in %u-bit mode",
                     x86_spell_instruction(inquiry->arena, instruction).data, bits);
}

static bool diagnose_cpu(X86Inquiry *inquiry) {
    X86Mode mode = *inquiry->mode;
    mode.cpu = (X86Cpu){0};
    X86Encoder encoder = {.instruction = inquiry->instruction, .mode = &mode};
    if (!x86_match(&encoder))
        return false;
    x86_advise(inquiry, "'cpu default' allows every instruction");
    return x86_blame(inquiry, X86_NO_OPERAND,
                     "the 'cpu' directive rules out this form of '%s' (%s)", inquiry->name,
                     x86_strings + encoder.form->feature);
}

static bool diagnose_encoding_prefix(X86Inquiry *inquiry) {
    X86Instruction plain = *inquiry->instruction;
    X86Prefix prefix = plain.prefixes[X86_SLOT_ENCODING];
    plain.prefixes[X86_SLOT_ENCODING] = X86_NO_PREFIX;
    return x86_suggest(inquiry, &plain, "") &&
           x86_blame(inquiry, X86_NO_OPERAND, "this instruction cannot be encoded with '%s'",
                     x86_prefixes[prefix].name);
}

static void explain_high_byte(X86Inquiry *inquiry) {
    Culprit high = find_register(inquiry->instruction, X86_FORBIDS_REX);
    Culprit other = find_register(inquiry->instruction, X86_NEEDS_REX | X86_NEEDS_64_BITS);
    if (!other.reg)
        other = find_register(inquiry->instruction, X86_IS_64_BITS);
    const char *name = x86_register_name(high.reg).data;
    if (other.reg)
        x86_blame(inquiry, high.operand, "'%s' cannot be used with '%s', which needs a REX prefix",
                  name, x86_register_name(other.reg).data);
    else
        x86_blame(inquiry, high.operand, "'%s' cannot be used with a REX prefix", name);
    x86_advise(inquiry,
               "under REX, the codes of ah, ch, dh and bh mean spl, bpl, sil and dil; "
               "move '%s' to al, bl, cl or dl first",
               name);
}

typedef struct Complaint {
    bool about_address;
    char reason[80], advice[80];
} Complaint;

static const Complaint complaints[X86_FAULT_COUNT] = {
    [X86_FAULT_NEEDS_64_BITS] = {false, "this size or prefix exists only in 64-bit mode", ""},
    [X86_FAULT_ADDRESS_REGISTER] = {true,
                                    "this instruction cannot have that register in an address",
                                    "an address is made of 16-, 32- or 64-bit general registers"},
    [X86_FAULT_NO_RIP] = {true, "this instruction cannot have an address relative to rip",
                          "load the address into a register with 'lea' first"},
    [X86_FAULT_ADDRESS_SIZES] = {true, "the parts of this address differ in size",
                                 "use registers of one size, that of any a16, a32 or a64 prefix"},
    [X86_FAULT_ADDRESS_16] =
        {true, "this is not a 16-bit address",
         "a 16-bit address adds bx or bp, si or di, and a number; nothing is scaled"},
    [X86_FAULT_ADDRESS_16_IN_64] = {true, "64-bit mode has no 16-bit addresses",
                                    "use 64-bit registers in the address"},
    [X86_FAULT_DISPLACEMENT_SIZE] = {true, "this address cannot have a displacement of that size",
                                     "to give the operand's size, put the keyword before the '['"},
    [X86_FAULT_SCALE] = {true, "an index can be multiplied only by 1, 2, 4 or 8",
                         "compute the product in a register first, with 'imul' or 'lea'"},
    [X86_FAULT_TWO_INDEXES] =
        {true, "an address can have only one index",
         "it is base + index*scale + number; compute the rest with 'lea' first"},
    [X86_FAULT_STACK_INDEX] =
        {true, "the stack pointer cannot be an index",
         "it can only be the base, with no multiplier; copy it to another register"},
    [X86_FAULT_SIZE_PREFIX] = {false, "the address-size prefix contradicts the instruction", ""},
    [X86_FAULT_BND] = {false, "'bnd' and 'nobnd' go only before a near call, return or jump", ""},
    [X86_FAULT_REPNE] = {false, "'repne' before a call or a return would mean 'bnd'",
                         "write 'bnd' if that is meant"},
    [X86_FAULT_VEX2] = {false, "this instruction does not fit in a two-byte VEX prefix",
                        "write '{vex}' for the shortest one that serves"},
};

static bool diagnose_subtraction(X86Inquiry *inquiry, int at) {
    const X86Operand *memory = &inquiry->instruction->operands[at];
    for (unsigned i = 0; i < 2; i++) {
        if (memory->terms[i] && memory->scales[i] < 0) {
            const char *name = x86_register_name(memory->terms[i]).data;
            x86_advise(inquiry, "negate '%s' first, with 'neg', and add it", name);
            return x86_blame(inquiry, at, "an address cannot subtract the register '%s'", name);
        }
    }
    return false;
}

static void explain_fault(X86Inquiry *inquiry, X86Fault fault) {
    const Complaint *complaint = &complaints[fault];
    int at = complaint->about_address ? x86_find_operand(inquiry->instruction, X86_MEMORY)
                                      : X86_NO_OPERAND;
    if (at != X86_NO_OPERAND && diagnose_subtraction(inquiry, at))
        return;
    x86_blame(inquiry, at, "%s", complaint->reason);
    inquiry->explanation.advice = text_of(complaint->advice);
}

static X86Inquiry new_inquiry(Arena *arena, const X86Instruction *instruction,
                              const X86Mode *mode) {
    return (X86Inquiry){arena,
                        instruction,
                        mode,
                        x86_mnemonic_name(instruction->mnemonic).data,
                        {TEXT(""), TEXT(""), X86_NO_OPERAND, 0}};
}

X86Explanation x86_explain_failure(Arena *arena, const X86Instruction *instruction,
                                   const X86Mode *mode) {
    X86Inquiry inquiry = new_inquiry(arena, instruction, mode);
    X86Encoding encoding;
    X86Fault fault = x86_try_encode(instruction, mode, &encoding);
    inquiry.explanation.bits = find_valid_mode(instruction, *mode);
    if (fault == X86_FAULT_HIGH_BYTE) {
        explain_high_byte(&inquiry);
    } else if (fault == X86_FAULT_NO_FORM) {
        if (!diagnose_cpu(&inquiry) && !diagnose_mode(&inquiry) &&
            !diagnose_encoding_prefix(&inquiry) && !x86_diagnose_operands(&inquiry))
            x86_list_nearest_forms(&inquiry);
    } else if (fault != X86_FAULT_NEEDS_64_BITS || !diagnose_mode(&inquiry)) {
        explain_fault(&inquiry, fault);
    }
    return inquiry.explanation;
}

X86Explanation x86_explain_warning_in(Arena *arena, const X86Instruction *instruction,
                                      const X86Mode *mode, X86Warning warning) {
    X86Inquiry inquiry = new_inquiry(arena, instruction, mode);
    const char *message = x86_explain_warning(warning).message;
    x86_blame(&inquiry, X86_NO_OPERAND, "%s", message);
    /* The operand at fault is the one without whose value the warning goes. */
    for (int at = 0; at < instruction->operand_count && warning <= X86_WARN_DISPLACEMENT; at++) {
        X86Instruction zeroed = *instruction;
        X86Encoding encoding;
        zeroed.operands[at].value = 0;
        if (!x86_encode(&zeroed, mode, &encoding) || (encoding.warnings >> warning & 1))
            continue;
        int64_t value = instruction->operands[at].value;
        x86_blame(&inquiry, at, "%s", message);
        if (warning == X86_WARN_SIGNED_DWORD)
            x86_advise(&inquiry,
                       "the processor will use 0x%" PRIx64
                       "; only 'mov' to a register takes 64 bits",
                       (uint64_t)sign_extend((uint64_t)value, 4));
        else
            x86_advise(&inquiry, "it is %" PRId64 " (0x%" PRIx64 ")", value, (uint64_t)value);
    }
    return inquiry.explanation;
}
