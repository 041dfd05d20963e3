/* Writes instructions and forms out, for messages. */
#include "x86/spell.h"
#include "base/bytes.h"
#include "x86/prefixes.h"

#include <inttypes.h>

typedef struct Writer {
    Arena *arena;
    Text text;
} Writer;

static PRINTF_LIKE(2, 3) void add(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text more = text_format_list(writer->arena, format, arguments);
    va_end(arguments);
    writer->text = text_format(writer->arena, "%s%s", writer->text.data, more.data);
}

const char *x86_size_keyword(unsigned size) {
    static const char keywords[][6] = {"byte", "word", "dword", "qword", "oword", "yword", "zword"};
    if (size == 10)
        return "tword";
    return is_power_of_two(size) && size <= 64 ? keywords[floor_log2(size)] : "";
}

static void add_size(Writer *writer, unsigned size) {
    if (size != 0)
        add(writer, "%s ", x86_size_keyword(size));
}

static void add_words(Writer *writer, unsigned flags) {
    static const struct {
        uint16_t flag;
        char word[8];
    } words[] = {{X86_STRICT, "strict"}, {X86_SHORT, "short"},    {X86_NEAR, "near"},
                 {X86_FAR, "far"},       {X86_TO, "to"},          {X86_REL, "rel"},
                 {X86_ABS, "abs"},       {X86_NOSPLIT, "nosplit"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (flags & words[i].flag)
            add(writer, "%s ", words[i].word);
    }
}

/* `plus` goes before a value that has no sign of its own. */
static void add_value(Writer *writer, const X86Operand *operand, const char *plus) {
    uint64_t magnitude = operand->value < 0 ? -(uint64_t)operand->value : (uint64_t)operand->value;
    const char *sign = operand->value < 0 ? "-" : plus;
    if (operand->value_kind != X86_CONSTANT)
        add(writer, "%s...", plus);
    else if (magnitude <= UINT8_MAX)
        add(writer, "%s%" PRIu64, sign, magnitude);
    else
        add(writer, "%s0x%" PRIx64, sign, magnitude);
}

static void add_address(Writer *writer, const X86Operand *memory) {
    add(writer, "[");
    add_words(writer, memory->flags & (X86_REL | X86_ABS | X86_NOSPLIT));
    add_size(writer, memory->displacement_size);
    const char *plus = "";
    for (unsigned i = 0; i < 2; i++) {
        unsigned term = memory->hinted == memory->terms[1] ? 1 - i : i;
        if (!memory->terms[term])
            continue;
        add(writer, "%s%s", plus, x86_register_name(memory->terms[term]).data);
        if (memory->scales[term] != 1 || (i == 0 && memory->hint == X86_HINT_INDEX))
            add(writer, "*%d", memory->scales[term]);
        plus = "+";
    }
    if (!*plus || memory->value != 0 || memory->value_kind != X86_CONSTANT)
        add_value(writer, memory, plus);
    add(writer, "]");
}

Text x86_spell_operand(Arena *arena, const X86Operand *operand) {
    Writer writer = {arena, TEXT("")};
    add_words(&writer, operand->flags & (X86_STRICT | X86_MARKS));
    add_size(&writer, operand->size);
    if (operand->kind == X86_REGISTER)
        add(&writer, "%s", x86_register_name(operand->reg).data);
    else if (operand->kind == X86_MEMORY)
        add_address(&writer, operand);
    else
        add_value(&writer, operand, "");
    if (operand->flags & X86_REGISTER_SET)
        add_value(&writer, operand, "+");
    if (operand->broadcast)
        add(&writer, "{1to%u}", operand->broadcast);
    if (operand->mask)
        add(&writer, "{%s}", x86_register_name(operand->mask).data);
    if (operand->flags & X86_ZEROING)
        add(&writer, "{z}");
    return writer.text;
}

Text x86_spell_instruction(Arena *arena, const X86Instruction *instruction) {
    static const char roundings[][7] = {"", "rn-sae", "rd-sae", "ru-sae", "rz-sae", "sae"};
    Writer writer = {arena, TEXT("")};
    for (unsigned slot = 0; slot < X86_PREFIX_SLOT_COUNT; slot++) {
        if (instruction->prefixes[slot])
            add(&writer, "%s ", x86_prefixes[instruction->prefixes[slot]].name);
    }
    add(&writer, "%s", x86_mnemonic_name(instruction->mnemonic).data);
    const char *separator = " ";
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        add(&writer, "%s%s", separator, x86_spell_operand(arena, &instruction->operands[i]).data);
        separator = instruction->operands[i].flags & X86_COLON ? ":" : ", ";
        if (instruction->rounding && instruction->rounding_after == i + 1)
            add(&writer, ", {%s}", roundings[instruction->rounding]);
    }
    return writer.text;
}

static void add_parameter(Writer *writer, const X86Parameter *parameter) {
    static const char classes[X86_CLASS_COUNT][5] = {"",    "r8",  "r16", "r32", "r64", "sreg",
                                                     "cr",  "dr",  "tr",  "st",  "mm",  "xmm",
                                                     "ymm", "zmm", "k",   "bnd", "tmm"};
    const char *class = classes[parameter->class];
    unsigned bits = parameter->size * 8U;
    add_words(writer, parameter->required_marks);
    if (parameter->kind == X86_TAKES_REGISTER)
        add(writer, "%s", class);
    else if (parameter->kind == X86_TAKES_FIXED)
        add(writer, "%s", x86_register_name(parameter->fixed).data);
    else if (parameter->kind == X86_TAKES_ONE)
        add(writer, "1");
    else if (parameter->kind == X86_TAKES_VSIB)
        add(writer, "[base+%s*scale]", class);
    else if (parameter->kind == X86_TAKES_RELATIVE)
        add(writer, "label");
    else if (!x86_takes_memory(parameter))
        add(writer, "imm%u", bits);
    else
        add(writer, "%s%sm%.0u", class, *class ? "/" : "", bits);
    if (parameter->broadcast)
        add(writer, "/m%ubcst", parameter->broadcast * 8U);
}

Text x86_spell_form(Arena *arena, X86Mnemonic mnemonic, const X86Form *form) {
    const X86Shape *shape = &x86_shapes[form->shape];
    Writer writer = {arena, x86_mnemonic_name(mnemonic)};
    const char *separator = " ";
    for (unsigned i = 0; i < shape->count; i++) {
        add(&writer, "%s", separator);
        add_parameter(&writer, &shape->parameters[i]);
        if (x86_accepts(shape, i, X86_HAS_MASK))
            add(&writer, x86_accepts(shape, i, X86_HAS_ZEROING) ? "{k}{z}" : "{k}");
        separator = shape->parameters[i].required_marks & X86_COLON ? ":" : ", ";
    }
    return writer.text;
}
