#include "dump/lines.h"

#include "x86/restate.h"
#include "x86/spell.h"

/* Longer instructions push their text to the right. */
enum { BYTES_IN_MARGIN = 10, LEAST_ADDRESS_DIGITS = 4 };

void print_margin(const Lines *lines, const Piece *piece, uint64_t offset, size_t size) {
    char margin[sizeof "  0123456789abcdef   " + 3 * X86_MAX_LENGTH];
    memset(margin, ' ', sizeof margin);
    if (lines->is_source) {
        print_text(lines->printer, COLOUR_NONE, (Text){margin, 4});
        return;
    }
    char *bytes = x86_write_hex(margin + 2, piece->address + offset, lines->address_digits) + 2;
    for (size_t i = 0; i < size; i++)
        x86_write_hex(bytes + 3 * i, piece->bytes[offset + i], 2);
    size_t length = (size_t)(bytes - margin) + 3 * MAX(size, BYTES_IN_MARGIN) + 1;
    print_text(lines->printer, COLOUR_FAINT, (Text){margin, length});
}

/* An instruction, ready to be written. */
typedef struct Statement {
    X86Instruction instruction;
    X86Style style;
    size_t room;
} Statement;

static void make_statement(const Lines *lines, const Piece *piece, Statement *statement) {
    x86_restate(&piece->decoded, lines->binary->bits, piece->address, &statement->instruction);
    statement->style = (X86Style){.coloured = lines->printer->output.coloured};
    statement->room = X86_SPELLING_ROOM;
    for (unsigned i = 0; i < piece->decoded.operand_count; i++) {
        const X86DecodedOperand *operand = &piece->decoded.operands[i];
        Text expression = operand->width ? express_operand(lines, piece, operand) : TEXT("");
        statement->style.expressions[i] = expression;
        statement->room += expression.length;
        if (expression.length > 0)
            statement->instruction.operands[i].value_kind = X86_RELOCATABLE;
    }
}

static void print_statement(const Lines *lines, const Statement *statement) {
    char *at = printer_open(lines->printer, statement->room);
    printer_close(lines->printer,
                  x86_write_instruction(at, &statement->instruction, &statement->style));
}

void print_instruction(const Lines *lines, const Piece *piece) {
    Statement statement;
    make_statement(lines, piece, &statement);
    print_statement(lines, &statement);
}

/* Whether the assembler, given this field, would ask for the same kind of relocation. */
static bool relocates_alike(const Binary *binary, const Piece *piece, X86Field field) {
    const X86DecodedOperand *operand = &piece->decoded.operands[field.operand];
    const Relocation *relocation = relocation_of(piece, operand);
    if (!relocation)
        return true;
    if (operand->relative)
        return counts_from_field(binary, relocation) &&
               (field.kind == X86_FIELD_BRANCH || relocation->symbol != NO_SYMBOL);
    bool tells_signs_apart = binary->object.format <= ASM_FORMAT_ELFX32 && field.width == 4;
    return !tells_signs_apart || relocation->kind != RELOCATE_ABSOLUTE ||
           field.kind != X86_FIELD_SIGNED;
}

/* Adding a number to a label makes the assembler forget which of two registers was written first.
 */
static bool survives_sums(const Lines *lines, const Piece *piece, X86Instruction instruction) {
    X86Encoding encoding;
    for (X86Operand *at = instruction.operands; at < instruction.operands + X86_MAX_OPERANDS;
         at++) {
        if (at->value_kind == X86_RELOCATABLE && at->terms[0]) {
            at->hint = X86_HINT_SUMMED;
            return x86_make_exact(&piece->decoded, piece->bytes, lines->binary->bits, &instruction,
                                  &encoding);
        }
    }
    return true;
}

static bool make_exact(const Lines *lines, const Piece *piece, X86Instruction *instruction) {
    X86Encoding encoding;
    if (!x86_make_exact(&piece->decoded, piece->bytes, lines->binary->bits, instruction, &encoding))
        return false;
    for (unsigned i = 0; i < encoding.field_count; i++) {
        if (!relocates_alike(lines->binary, piece, encoding.fields[i]))
            return false;
    }
    return survives_sums(lines, piece, *instruction);
}

/* An instruction that no spelling gives is written as data, under a comment that says what it is.
 */
static void print_code(const Lines *lines, const Piece *piece) {
    Statement statement;
    make_statement(lines, piece, &statement);
    bool is_spelt = !lines->is_source || make_exact(lines, piece, &statement.instruction);
    print_margin(lines, piece, 0, piece->size);
    if (!is_spelt)
        print_text(lines->printer, COLOUR_NONE, TEXT("; "));
    print_statement(lines, &statement);
    print_line_end(lines->printer);
    if (!is_spelt)
        print_data(lines, piece);
}

/* Prints the labels up to the offset `limit`, from a line that is at `here`. Returns the next. */
static const Landmark *print_labels(const Lines *lines, const Landmark *landmark, Spot here,
                                    uint64_t limit) {
    const Landmark *first = landmark;
    for (; landmark < landmarks_end(lines->binary) && landmark->spot.section == here.section &&
           landmark->spot.offset <= limit;
         landmark++) {
        int64_t distance = (int64_t)(landmark->spot.offset - here.offset);
        if (landmark == first && !is_inner(landmark))
            print_line_end(lines->printer);
        print_text(lines->printer, is_inner(landmark) ? COLOUR_NONE : COLOUR_NAME, landmark->name);
        if (distance == 0)
            print_text(lines->printer, COLOUR_NONE, TEXT(":"));
        else
            print_format(lines->printer, COLOUR_NONE, " equ $%+lld", (long long)distance);
        print_line_end(lines->printer);
    }
    return landmark;
}

void print_lines(Lines *lines, Spot start, uint64_t end) {
    const Binary *binary = lines->binary;
    Arena *arena = &binary->job->arena;
    uint64_t size = binary_section(binary, start.section)->size;
    lines->address_digits =
        MAX(floor_log2(binary->addresses[start.section] + size) / 4 + 1, LEAST_ADDRESS_DIGITS);
    const Landmark *landmark = landmark_from(binary, start);
    Walk walk = walk_start(binary, start, end);
    for (Piece piece; walk_next(&walk, &piece);) {
        ArenaMark mark = arena->top;
        landmark = print_labels(lines, landmark, piece.spot, piece.spot.offset + piece.size - 1);
        if (piece.kind == PIECE_INSTRUCTION)
            print_code(lines, &piece);
        else
            print_data(lines, &piece);
        arena_release(arena, mark);
    }
    if (end == size)
        print_labels(lines, landmark, walk.spot, UINT64_MAX);
}
