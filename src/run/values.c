#include "run/values.h"

#include "base/escape.h"
#include "frame/abi/function_names.h"
#include "run/statement.h"
#include "x86/restate.h"
#include "x86/spell.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_SHOWN_TEXT = 60, MOST_SHOWN_ITEMS = 16 };

/* No system puts memory below this, and in real mode nothing of a program lies below the other. */
enum { LOWEST_ADDRESS = 0x10000, LOWEST_REAL_MODE_OFFSET = 0x100 };

const FlagName flag_names[NAMED_FLAG_COUNT] = {
    {CPU_CARRY, "CF"},  {CPU_ZERO, "ZF"},      {CPU_SIGN, "SF"},      {CPU_OVERFLOW, "OF"},
    {CPU_PARITY, "PF"}, {CPU_AUXILIARY, "AF"}, {CPU_DIRECTION, "DF"},
};

Reg listed_register(unsigned position) {
    static const Reg first[] = {REG_AX, REG_BX, REG_CX, REG_DX, REG_SI, REG_DI, REG_BP, REG_SP};
    return position < COUNT_OF(first) ? first[position] : (Reg)position;
}

/* Addresses */

Text show_hex(Execution *execution, uint64_t value) {
    return say(execution, "0x%" PRIx64, value);
}

Text name_of_address(Execution *execution, uint64_t address) {
    const Program *program = execution->program;
    const ProgramSymbol *symbol = program_variable_at(program, address);
    if (!symbol)
        symbol = program_label_before(program, address);
    /* A pointer that has walked to the end of the last variable is still its. */
    if (!symbol)
        symbol = program_variable_at(program, address - 1);
    if (symbol && is_generated_name(symbol->name) && symbol->item == ITEM_NONE)
        symbol = program_function_at(program, address);
    if (!symbol || (!symbol->is_own && address - symbol->address >= MAX(symbol->size, 1)))
        return TEXT("");
    if (address == symbol->address)
        return say(execution, "%.*s", TEXT_ARGS(symbol->name));
    return say(execution, "%.*s+%" PRIu64, TEXT_ARGS(symbol->name), address - symbol->address);
}

Text show_address(Execution *execution, uint64_t address) {
    Text name = name_of_address(execution, address);
    return name.length > 0 ? name : show_hex(execution, address);
}

/* In 16 bits any number may be an address, so a name is only offered beside it. */
static Text show_if_offset(Execution *execution, uint64_t value) {
    uint64_t address = execution->machine->cpu->segment_bases[CPU_DS] + value;
    if (value < LOWEST_REAL_MODE_OFFSET || !program_variable_at(execution->program, address))
        return TEXT("");
    return say(execution, "0x%" PRIx64 " (%s)", value, name_of_address(execution, address).data);
}

static Text show_if_address(Execution *execution, uint64_t value, unsigned size) {
    Machine *machine = execution->machine;
    if (machine->bits == 16)
        return size == 2 ? show_if_offset(execution, value) : TEXT("");
    if (value < LOWEST_ADDRESS)
        return TEXT("");
    Text name = name_of_address(execution, value);
    if (name.length == 0 && size == machine_word_size(machine) && machine_can_read(machine, value))
        return show_hex(execution, value);
    return name;
}

/* Numbers */

static bool is_printable_ascii(uint64_t value) {
    return value >= ' ' && value <= '~';
}

Text show_number(Execution *execution, uint64_t value, unsigned size, NumberStyle style) {
    enum { LARGEST_PLAIN = 99999999, LEAST_PLAIN_WORD = -256 };
    value &= x86_width_mask(size);
    Text address = show_if_address(execution, value, size);
    if (address.length > 0)
        return address;
    if (style == NUMBER_HEX && value > 9)
        return show_hex(execution, value);
    if (is_printable_ascii(value) && (size == 1 || style == NUMBER_CHARACTER))
        return say(execution, "%u '%c'", (unsigned)value, (char)value);
    uint8_t bytes[sizeof value];
    store_le(bytes, value, size);
    if (style == NUMBER_CHARACTER && size > 1 && looks_like_text((Span){bytes, size}))
        return show_items(execution, (Span){bytes, size}, ITEM_BYTE, style);
    int64_t number = size == 1 ? (int64_t)value : sign_extend(value, size);
    int64_t least = size == 2 ? LEAST_PLAIN_WORD : -LARGEST_PLAIN;
    if (number >= least && number <= LARGEST_PLAIN)
        return say(execution, "%" PRId64, number);
    return say(execution, "0x%" PRIx64 " (%" PRId64 ")", value, number);
}

/* The x87's format has an explicit leading bit, and a wider exponent than a double. */
static double double_of_extended(const uint8_t *bytes) {
    enum { SIGN = 0x8000, NOT_FINITE = 0x7fff, UNIT_EXPONENT = 16383 + 63 };
    uint64_t significand = load_le(bytes, 8);
    unsigned top = (unsigned)load_le(bytes + 8, 2);
    int exponent = (int)(top & NOT_FINITE);
    double magnitude = ldexp((double)significand, exponent - UNIT_EXPONENT);
    if (exponent == NOT_FINITE)
        magnitude = significand << 1 == 0 ? INFINITY : NAN;
    return top & SIGN ? -magnitude : magnitude;
}

static double double_of(const uint8_t *bytes, unsigned size) {
    if (size == sizeof(float)) {
        uint32_t bits = (uint32_t)load_le(bytes, sizeof bits);
        float single;
        memcpy(&single, &bits, sizeof single);
        return single;
    }
    if (size == sizeof(double)) {
        uint64_t bits = load_le(bytes, sizeof bits);
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    return double_of_extended(bytes);
}

/* With few digits if those read back as the same number, and always with a point or an exponent. */
Text show_float(Execution *execution, const uint8_t *bytes, unsigned size) {
    enum { FEWEST_DIGITS = 6, MOST_DIGITS = 17 };
    double value = double_of(bytes, size);
    char text[32];
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        double again = strtod(text, NULL);
        if (size == sizeof(float) ? (float)again == (float)value : again == value)
            break;
    }
    return say(execution, "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

/* Text */

static Text take_buffer(Execution *execution, size_t start) {
    Bytes *buffer = &execution->buffer;
    Text text = text_copy(&execution->scratch, text_from(bytes_text(buffer), start));
    buffer->count = start;
    return text;
}

static Text quoted(Execution *execution, Span bytes) {
    size_t start = execution->buffer.count;
    append_quoted(execution->job, &execution->buffer, bytes, LONGEST_SHOWN_TEXT);
    return take_buffer(execution, start);
}

Text show_quoted(Execution *execution, AddressRange range) {
    uint8_t bytes[LONGEST_SHOWN_TEXT + 1];
    size_t wanted = (size_t)MIN(range.size, sizeof bytes);
    size_t count = machine_read(execution->machine, range.start, bytes, wanted);
    if (count == 0 && !machine_can_read(execution->machine, range.start))
        return show_hex(execution, range.start);
    return quoted(execution, (Span){bytes, count});
}

Text read_program_string(Execution *execution, uint64_t address, size_t limit) {
    size_t start = execution->buffer.count;
    uint8_t byte;
    for (size_t i = 0; i < limit; i++) {
        if (machine_read(execution->machine, address + i, &byte, 1) == 0 || byte == 0)
            break;
        VECTOR_PUSH(execution->job, &execution->buffer, byte);
    }
    return take_buffer(execution, start);
}

Text show_string(Execution *execution, uint64_t address) {
    size_t length = read_program_string(execution, address, LONGEST_SHOWN_TEXT + 1).length;
    return show_quoted(execution, (AddressRange){address, length});
}

static Span without_trailing_zeros(Span bytes) {
    while (bytes.size > 0 && bytes.data[bytes.size - 1] == 0)
        bytes.size--;
    return bytes;
}

bool looks_like_text(Span bytes) {
    Span filled = without_trailing_zeros(bytes);
    Text rest = {(const char *)filled.data, filled.size};
    size_t visible = 0;
    size_t odd = 0;
    while (rest.length > 0) {
        ShownCharacter character = take_shown_character(&rest);
        if (is_safe_to_show(character))
            visible++;
        else if (character.is_malformed || !strchr("\n\r\t", (int)character.code))
            odd++;
    }
    return visible > 0 && 4 * odd < visible;
}

/* Arrays */

DataItem integer_item(uint64_t size) {
    static const DataItem items[] = {[2] = ITEM_WORD, [4] = ITEM_DWORD, [8] = ITEM_QWORD};
    return size < COUNT_OF(items) && items[size] != ITEM_NONE ? items[size] : ITEM_BYTE;
}

static Text show_item(Execution *execution, const uint8_t *bytes, DataItem item,
                      NumberStyle style) {
    unsigned size = data_item_size(item);
    if (item >= ITEM_FLOAT)
        return show_float(execution, bytes, size);
    return show_number(execution, load_le(bytes, size), size, style);
}

Text show_list(Execution *execution, Span bytes, DataItem item, NumberStyle style) {
    unsigned size = data_item_size(item);
    size_t count = bytes.size / size;
    Text list = TEXT("");
    size_t most = bytes.size <= CPU_VECTOR_SIZE ? count : MOST_SHOWN_ITEMS;
    for (size_t i = 0; i < MIN(count, most); i++) {
        const uint8_t *at = bytes.data + i * size;
        bool is_plain_byte = size == 1 && style != NUMBER_HEX;
        Text value =
            is_plain_byte ? say(execution, "%u", *at) : show_item(execution, at, item, style);
        list = add_word(execution, list, ", ", value);
    }
    return say(execution, "[%s%s]", list.data, count > most ? ", ..." : "");
}

Text show_items(Execution *execution, Span bytes, DataItem item, NumberStyle style) {
    if (bytes.size % data_item_size(item) != 0)
        item = ITEM_BYTE;
    unsigned size = data_item_size(item);
    if (bytes.size == size)
        return show_item(execution, bytes.data, item, style);
    if (size == 1 && looks_like_text(bytes))
        return quoted(execution, without_trailing_zeros(bytes));
    if (size == 1 && without_trailing_zeros(bytes).size == 0)
        return TEXT("zeros");
    return show_list(execution, bytes, item, style);
}

Text show_memory(Execution *execution, AddressRange range, DataItem item, NumberStyle style) {
    uint8_t bytes[(MOST_SHOWN_ITEMS + 1) * CPU_X87_SIZE];
    size_t most = MAX((MOST_SHOWN_ITEMS + 1) * data_item_size(item), CPU_VECTOR_SIZE + 8U);
    size_t wanted = (size_t)MIN(range.size, most);
    size_t count = machine_read(execution->machine, range.start, bytes, wanted);
    return count > 0 ? show_items(execution, (Span){bytes, count}, item, style) : TEXT("?");
}

/* Code */

Text show_instruction(Execution *execution, const X86Decoded *decoded, uint64_t address) {
    enum { LONGEST_NAME = 200 };
    const Machine *machine = execution->machine;
    uint64_t base = machine->cpu->segment_bases[CPU_CS];
    X86Instruction instruction;
    x86_restate(decoded, machine->bits, address - base, &instruction);
    X86Style style = {.decimal_bytes = true};
    for (unsigned i = 0; i < instruction.operand_count; i++) {
        uint64_t value = (uint64_t)instruction.operands[i].value;
        bool may_be_address = decoded->operands[i].relative || value >= LOWEST_ADDRESS;
        Text name = may_be_address ? name_of_address(execution, base + value) : TEXT("");
        if (name.length <= LONGEST_NAME)
            style.expressions[i] = name;
    }
    char text[X86_SPELLING_ROOM + X86_MAX_OPERANDS * LONGEST_NAME];
    char *end = x86_write_instruction(text, &instruction, &style);
    return text_copy(&execution->scratch, (Text){text, (size_t)(end - text)});
}

Text show_source_text(Execution *execution, Text text) {
    size_t start = execution->buffer.count;
    bool follows_blank = false;
    while (text.length > 0) {
        ShownCharacter character = take_shown_character(&text);
        bool is_blank = character.code == ' ' || character.code == '\t';
        Text shown = is_safe_to_show(character) ? character.bytes : TEXT("?");
        if (!is_blank || !follows_blank)
            bytes_append_text(execution->job, &execution->buffer, is_blank ? TEXT(" ") : shown);
        follows_blank = is_blank;
    }
    return take_buffer(execution, start);
}

Text show_place(Execution *execution, Place place) {
    Text name = program_file_name(execution->program, place);
    return say(execution, "%.*s:%" PRIu32, TEXT_ARGS(name), place.line);
}

Text statement_at(Execution *execution, uint64_t address) {
    const ProgramLine *line = program_line_at(execution->program, address);
    if (!line)
        return TEXT("");
    return line_statement(sources_line_text(&execution->program->sources, line->place));
}
