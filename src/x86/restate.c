/* Many encodings mean the same, and the encoder picks one. Rather than predict its choice, this
 * tries each set of the words that steer it, and compares the bytes. */
#include "x86/restate.h"

/* Below this, a negative immediate is more likely to be a pattern of bits. */
enum { LEAST_LIKELY_NUMBER = -4096 };

static bool has_register_of_size(const X86Decoded *decoded, unsigned size) {
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        if (decoded->operands[i].kind == X86_REGISTER && decoded->operands[i].size == size)
            return true;
    }
    return false;
}

static int64_t as_unsigned(int64_t value, unsigned width) {
    return (int64_t)((uint64_t)value & UINT64_MAX >> (64 - 8 * width));
}

static void restate_memory(const X86Decoded *decoded, unsigned at, X86Operand *memory) {
    const X86DecodedOperand *from = &decoded->operands[at];
    const X86Shape *shape = &x86_shapes[decoded->form->shape];
    bool size_is_plain =
        x86_accepts(shape, at, X86_IS_UNSIZED_MEMORY) && has_register_of_size(decoded, from->size);
    if (!size_is_plain && !decoded->broadcast && shape->parameters[at].kind != X86_TAKES_VSIB)
        memory->size = from->size;
    memory->broadcast = decoded->broadcast;
    memory->terms[0] = memory->hinted = from->base ? from->base : from->index;
    memory->scales[0] = (int8_t)(from->base ? 1 : from->scale);
    if (from->base) {
        memory->terms[1] = from->index;
        memory->scales[1] = (int8_t)from->scale;
    } else if (from->index) {
        memory->hint = X86_HINT_INDEX;
        memory->flags |= from->scale <= 2 ? X86_NOSPLIT : 0;
    } else if (from->relative) {
        memory->flags |= X86_REL;
    } else {
        memory->value = as_unsigned(from->value, decoded->address_bits / 8U);
        memory->displacement_size = from->width == 8 ? 8 : 0;
    }
}

static void restate_immediate(const X86Decoded *decoded, unsigned bits, unsigned at,
                              X86Operand *immediate) {
    const X86Form *form = decoded->form;
    if ((form->flags & X86_FORM_NATIVE) && form->operand_bits != bits && at == 0)
        immediate->size = form->operand_bits / 8;
    if (immediate->value < LEAST_LIKELY_NUMBER && !decoded->operands[at].relative)
        immediate->value = as_unsigned(immediate->value, decoded->operand_bits / 8U);
}

static X86Prefix repeat_prefix(const X86Decoded *decoded) {
    bool is_f2 = decoded->repeat == X86_PREFIX_REPNE;
    if (is_f2 && (decoded->form->flags & X86_FORM_BND))
        return X86_PREFIX_BND;
    if (decoded->lock)
        return is_f2 ? X86_PREFIX_XACQUIRE : X86_PREFIX_XRELEASE;
    bool compares = x86_effects_of(decoded)->writes >> X86_USES_FLAGS & 1;
    return !is_f2 && compares ? X86_PREFIX_REPE : decoded->repeat;
}

/* A size needs a prefix only if neither the form nor a register says it. */
static void restate_prefixes(const X86Decoded *decoded, unsigned bits, bool names_address_size,
                             uint8_t *prefixes) {
    const X86Form *form = decoded->form;
    prefixes[X86_SLOT_SEGMENT] = decoded->segment;
    prefixes[X86_SLOT_LOCK] = decoded->lock ? X86_PREFIX_LOCK : X86_NO_PREFIX;
    prefixes[X86_SLOT_REPEAT] = decoded->repeat ? repeat_prefix(decoded) : X86_NO_PREFIX;
    if (!form->operand_bits && decoded->operand_bits == (bits == 16 ? 32 : 16))
        prefixes[X86_SLOT_OPERAND_SIZE] = bits == 16 ? X86_PREFIX_O32 : X86_PREFIX_O16;
    if (!form->address_bits && decoded->address_bits != bits && !names_address_size)
        prefixes[X86_SLOT_ADDRESS_SIZE] = bits == 32 ? X86_PREFIX_A16 : X86_PREFIX_A32;
    if (form->flags & X86_FORM_LATE_VEX)
        prefixes[X86_SLOT_ENCODING] = X86_PREFIX_VEX;
}

void x86_restate(const X86Decoded *decoded, unsigned bits, uint64_t address,
                 X86Instruction *instruction) {
    const X86Shape *shape = &x86_shapes[decoded->form->shape];
    bool names_address_size = false;
    *instruction = (X86Instruction){.mnemonic = decoded->mnemonic,
                                    .operand_count = decoded->operand_count,
                                    .rounding = decoded->rounding,
                                    .rounding_after = shape->first_immediate};
    for (unsigned at = 0; at < decoded->operand_count; at++) {
        const X86DecodedOperand *from = &decoded->operands[at];
        X86Operand *operand = &instruction->operands[at];
        operand->kind = from->kind;
        operand->reg = from->reg;
        operand->flags = shape->parameters[at].required_marks;
        operand->value =
            from->relative ? (int64_t)x86_target_of(decoded, from, address) : from->value;
        if (from->kind == X86_MEMORY)
            restate_memory(decoded, at, operand);
        else if (from->kind == X86_IMMEDIATE)
            restate_immediate(decoded, bits, at, operand);
        names_address_size |= x86_is_general_class(x86_registers[operand->hinted].class);
    }
    instruction->operands[0].flags &= (uint16_t)~X86_SHORT;
    instruction->operands[0].mask = decoded->mask;
    instruction->operands[0].flags |= decoded->zeroing ? X86_ZEROING : 0;
    restate_prefixes(decoded, bits, names_address_size, instruction->prefixes);
}

typedef enum Steer {
    STEER_DISPLACEMENT = 1 << 0, /* [dword rax+1] */
    STEER_IMMEDIATE = 1 << 1,    /* strict dword 1 */
    STEER_PREFIX = 1 << 2,       /* {rex}, {vex3} or {evex} */
    STEER_REX_W = 1 << 3,        /* o64 */
    STEER_LIMIT = 1 << 4,
} Steer;

static void steer(const X86Decoded *decoded, unsigned steers, X86Instruction *instruction) {
    uint32_t flags = decoded->form->flags;
    for (unsigned at = 0; at < decoded->operand_count; at++) {
        const X86DecodedOperand *from = &decoded->operands[at];
        X86Operand *operand = &instruction->operands[at];
        operand->flags |= x86_shapes[decoded->form->shape].parameters[at].required_marks;
        if (from->relative)
            operand->value_kind = X86_RELOCATABLE;
        if (from->relative && (flags & X86_FORM_SHORTENS))
            operand->flags |= X86_NEAR;
        if (from->kind == X86_MEMORY && (steers & STEER_DISPLACEMENT))
            operand->displacement_size = from->width;
        if (from->kind == X86_IMMEDIATE && (steers & STEER_IMMEDIATE)) {
            operand->size = from->width;
            operand->flags |= X86_STRICT;
        }
    }
    if (steers & STEER_PREFIX)
        instruction->prefixes[X86_SLOT_ENCODING] = flags & X86_FORM_LEGACY ? X86_PREFIX_REX
                                                   : flags & X86_FORM_EVEX ? X86_PREFIX_EVEX
                                                                           : X86_PREFIX_VEX3;
    if (steers & STEER_REX_W)
        instruction->prefixes[X86_SLOT_OPERAND_SIZE] = X86_PREFIX_O64;
}

static bool encodes_to(const X86Instruction *instruction, unsigned bits, const X86Decoded *decoded,
                       const uint8_t *bytes, X86Encoding *encoding) {
    X86Mode mode = {.bits = (uint8_t)bits, .optimization = X86_OX};
    if (!x86_encode(instruction, &mode, encoding) || encoding->warnings ||
        encoding->length != decoded->length)
        return false;
    for (const X86Field *field = encoding->fields; field < encoding->fields + encoding->field_count;
         field++) {
        const X86DecodedOperand *from = &decoded->operands[field->operand];
        if (field->offset != from->offset || field->width != from->width)
            return false;
        memcpy(encoding->bytes + field->offset, bytes + field->offset, field->width);
    }
    return memcmp(encoding->bytes, bytes, decoded->length) == 0;
}

bool x86_make_exact(const X86Decoded *decoded, const uint8_t *bytes, unsigned bits,
                    X86Instruction *instruction, X86Encoding *encoding) {
    for (unsigned steers = 0; steers < STEER_LIMIT; steers++) {
        X86Instruction attempt = *instruction;
        steer(decoded, steers, &attempt);
        if (encodes_to(&attempt, bits, decoded, bytes, encoding)) {
            *instruction = attempt;
            return true;
        }
    }
    return false;
}
