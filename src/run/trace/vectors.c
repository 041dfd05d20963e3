/* Vector and floating-point registers hold only bits. What those stand for is told by the name of
 * the instruction, or else by where it moved them from. */
#include "run/trace/tracer.h"

#include <stdlib.h>

static bool is_vector(const X86DecodedOperand *operand) {
    return operand->kind == X86_REGISTER && x86_is_vector_class(x86_registers[operand->reg].class);
}

/* Without the v of AVX. */
static Text plain_mnemonic(const X86Decoded *decoded) {
    Text name = x86_mnemonic_name(decoded->mnemonic);
    return name.data[0] == 'v' ? text_from(name, 1) : name;
}

static VectorShape shape_of_float_suffix(Text name) {
    static const struct {
        char suffix[3];
        VectorShape shape;
    } suffixes[] = {
        {"ss", {ITEM_FLOAT, true}},
        {"sd", {ITEM_DOUBLE, true}},
        {"ps", {ITEM_FLOAT, false}},
        {"pd", {ITEM_DOUBLE, false}},
    };
    bool is_integer = name.data[0] == 'p' && !text_starts_with(name, TEXT("perm"));
    for (size_t i = 0; i < COUNT_OF(suffixes) && !is_integer; i++)
        if (text_ends_with(name, text_of(suffixes[i].suffix)))
            return suffixes[i].shape;
    return (VectorShape){ITEM_NONE, false};
}

static DataItem item_of_integer_suffix(Text name) {
    static const char letters[] = "bwdq";
    bool converts_to_dwords =
        text_starts_with(name, TEXT("cvt")) && text_ends_with(name, TEXT("dq"));
    const char *letter = strchr(letters, converts_to_dwords ? 'd' : name.data[name.length - 1]);
    return letter ? (DataItem)(ITEM_BYTE + (letter - letters)) : ITEM_DWORD;
}

/* These only move bits about, so any of them will do for any type. */
static bool keeps_type(Text name) {
    static const char starts[][8] = {"mov",  "lddqu",  "pand",    "por",
                                     "pxor", "insert", "extract", "perm2"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(name, text_of(starts[i])))
            return !shape_of_float_suffix(name).is_scalar;
    return false;
}

static VectorShape shape_of_source(const Tracer *tracer, const LiveInstruction *live) {
    const X86Decoded *decoded = &live->decoded;
    MemoryAccesses accesses = memory_accesses(live);
    if (accesses.count > 0) {
        const ProgramSymbol *variable =
            program_variable_at(tracer->program, accesses.items[0].address);
        bool fits_in_lane = variable && variable->item != ITEM_EXTENDED;
        return (VectorShape){fits_in_lane ? variable->item : ITEM_NONE, false};
    }
    if (decoded->operand_count > 1 && is_vector(&decoded->operands[1]))
        return tracer->shapes[x86_registers[decoded->operands[1].reg].number];
    return (VectorShape){ITEM_NONE, false};
}

static bool looks_like_double(const uint8_t *bytes) {
    enum { EXPONENT_SHIFT = 52, EXPONENT_BITS = 0x7ff, EXPONENT_OF_ONE = 1023, USUAL_RANGE = 64 };
    int exponent = (int)(load_le(bytes, 8) >> EXPONENT_SHIFT & EXPONENT_BITS) - EXPONENT_OF_ONE;
    return abs(exponent) < USUAL_RANGE;
}

static VectorShape shape_of_result(const Tracer *tracer, const LiveInstruction *live,
                                   const uint8_t *bytes) {
    Text name = plain_mnemonic(&live->decoded);
    VectorShape shape = keeps_type(name) ? shape_of_source(tracer, live) : (VectorShape){0};
    bool is_quadword_move = text_equal(name, TEXT("movq"));
    if (is_quadword_move || text_equal(name, TEXT("movd"))) {
        if (shape.item == ITEM_NONE && is_quadword_move)
            shape.item = looks_like_double(bytes) ? ITEM_DOUBLE : ITEM_QWORD;
        shape.is_scalar =
            shape.item == ITEM_NONE || data_item_size(shape.item) == (is_quadword_move ? 8 : 4);
    }
    if (shape.item == ITEM_NONE && !shape.is_scalar)
        shape = shape_of_float_suffix(name);
    if (shape.item == ITEM_NONE)
        shape.item = keeps_type(name) ? ITEM_DWORD : item_of_integer_suffix(name);
    if (text_starts_with(name, TEXT("broadcast")))
        shape.is_scalar = false;
    return shape;
}

static void note_shaped(Tracer *tracer, X86Register reg, const uint8_t *bytes, VectorShape shape) {
    Span shown = {bytes, shape.is_scalar ? data_item_size(shape.item) : x86_registers[reg].size};
    note_register(tracer, reg, show_items(tracer->execution, shown, shape.item, NUMBER_ANY));
}

static void note_vector(Tracer *tracer, const LiveInstruction *live, X86Register reg,
                        const FloatState *floats) {
    const X86RegisterInfo *info = &x86_registers[reg];
    bool is_mmx = info->class == X86_CLASS_MM;
    const uint8_t *bytes = is_mmx ? floats->x87[info->number] : floats->vectors[info->number];
    VectorShape shape = shape_of_result(tracer, live, bytes);
    if (!is_mmx)
        tracer->shapes[info->number] = shape;
    note_shaped(tracer, reg, bytes, shape);
}

void note_vector_as_last_used(Tracer *tracer, X86Register reg) {
    unsigned number = x86_registers[reg].number;
    FloatState floats;
    tracer->machine->kind->read_floats(tracer->machine, &floats);
    note_shaped(tracer, reg, floats.vectors[number], tracer->shapes[number]);
}

static void note_x87_stack(Tracer *tracer, const FloatState *floats) {
    Span registers = {floats->x87[0], (size_t)floats->x87_depth * CPU_X87_SIZE};
    note_register(tracer, X86_ST0,
                  show_list(tracer->execution, registers, ITEM_EXTENDED, NUMBER_ANY));
}

void note_vector_changes(Tracer *tracer, const LiveInstruction *live) {
    const X86Decoded *decoded = &live->decoded;
    const X86DecodedOperand *target = &decoded->operands[0];
    X86Class class = X86_NO_CLASS;
    if (decoded->operand_count > 0 && target->kind == X86_REGISTER && (target->access & X86_WRITES))
        class = x86_registers[target->reg].class;
    bool is_x87 = x86_mnemonic_name(decoded->mnemonic).data[0] == 'f' &&
                  (x86_effects_of(decoded)->writes & (1U << X86_USES_X87));
    if (!is_x87 && !x86_is_vector_class(class) && class != X86_CLASS_MM && class != X86_CLASS_K)
        return;
    FloatState floats;
    tracer->machine->kind->read_floats(tracer->machine, &floats);
    if (is_x87)
        note_x87_stack(tracer, &floats);
    else if (class == X86_CLASS_K)
        note_register(tracer, target->reg,
                      show_hex(tracer->execution, floats.masks[x86_registers[target->reg].number]));
    else
        note_vector(tracer, live, target->reg, &floats);
}

void note_float_result(Tracer *tracer, ArgumentType type, Text value) {
    if (tracer->machine->bits == 32 || type == TYPE_LONG_DOUBLE) {
        note_register(tracer, X86_ST0, say(tracer->execution, "[%s]", value.data));
        return;
    }
    tracer->shapes[0] = (VectorShape){type == TYPE_FLOAT ? ITEM_FLOAT : ITEM_DOUBLE, true};
    note_register(tracer, X86_XMM0, value);
}

static DataItem item_of_x87_operand(Text name, unsigned size) {
    if (text_starts_with(name, TEXT("fi")) || text_starts_with(name, TEXT("fb")) || size < 4)
        return ITEM_NONE;
    if (size == CPU_X87_SIZE)
        return ITEM_EXTENDED;
    return size == sizeof(float) ? ITEM_FLOAT : ITEM_DOUBLE;
}

DataItem item_in_memory(const Tracer *tracer, const X86Decoded *decoded) {
    Text name = plain_mnemonic(decoded);
    if (decoded->operand_count == 1 && name.data[0] == 'f')
        return item_of_x87_operand(name, decoded->operands[0].size);
    if (decoded->operand_count < 2 ||
        (!is_vector(&decoded->operands[0]) && !is_vector(&decoded->operands[1])))
        return ITEM_NONE;
    if (text_starts_with(name, TEXT("cvt")))
        return ITEM_NONE;
    if (keeps_type(name) && is_vector(&decoded->operands[1]))
        return tracer->shapes[x86_registers[decoded->operands[1].reg].number].item;
    return shape_of_float_suffix(name).item;
}
