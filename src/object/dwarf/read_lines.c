/* A line table is a list of files and then a program for a small machine, each of whose rows pairs
 * an address with a line. In an object the addresses are relocations, which name the section. */
#include "object/dwarf/read_lines.h"

#include "base/host/path.h"
#include "object/dwarf/constants.h"
#include "object/dwarf/cursor.h"

/* Of lengths and of offsets in other sections. 64-bit DWARF is not read. */
enum { OFFSET_SIZE = 4 };

typedef VECTOR(const char *) LinePaths;

typedef struct LineTableReader {
    Job *job;
    const Object *object;
    SourceLines *rows;

    DwarfCursor cursor;
    Relocations relocations;
    size_t next_relocation;

    LinePaths folders, files; /* of the table that is being read */
} LineTableReader;

/* What a table's header says of its opcodes. */
typedef struct LineOpcodes {
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;           /* the first special opcode */
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
} LineOpcodes;

/* Fields */

static const char *string_at(const uint8_t *bytes, uint64_t offset, uint64_t end) {
    if (!bytes || offset >= end || !memchr(bytes + offset, '\0', (size_t)(end - offset)))
        return "";
    return (const char *)bytes + offset;
}

/* NULL if the field here has none. */
static const Relocation *relocation_here(LineTableReader *reader) {
    for (; reader->next_relocation < reader->relocations.count; reader->next_relocation++) {
        const Relocation *relocation = &reader->relocations.items[reader->next_relocation];
        if (relocation->offset >= reader->cursor.at)
            return relocation->offset == reader->cursor.at ? relocation : NULL;
    }
    return NULL;
}

/* The section and offset that the field here refers to. */
static SourceLine read_reference(LineTableReader *reader, uint64_t width) {
    const Relocation *relocation = relocation_here(reader);
    dwarf_skip(&reader->cursor, width);
    if (!relocation || relocation->symbol == NO_SYMBOL)
        return (SourceLine){.section = SECTION_UNDEFINED};
    const Symbol *symbol = &reader->object->symbols.items[relocation->symbol];
    return (SourceLine){.section = symbol->section,
                        .offset = symbol->value + (uint64_t)relocation->addend};
}

static const char *read_string_by_offset(LineTableReader *reader) {
    SourceLine place = read_reference(reader, OFFSET_SIZE);
    if (place.section >= reader->object->sections.count)
        return "";
    const Section *strings = &reader->object->sections.items[place.section];
    return string_at(strings->bytes, place.offset, strings->size);
}

static uint64_t read_number(LineTableReader *reader, uint64_t form) {
    switch (form) {
    case DW_FORM_udata:
        return dwarf_read_unsigned(&reader->cursor);
    case DW_FORM_data1:
        return dwarf_read_fixed(&reader->cursor, 1);
    case DW_FORM_data2:
        return dwarf_read_fixed(&reader->cursor, 2);
    case DW_FORM_data16: /* a checksum */
        dwarf_skip(&reader->cursor, 16);
        return 0;
    default: /* its size is unknown, and so is the place of all that follows */
        dwarf_skip_to_end(&reader->cursor);
        return 0;
    }
}

/* The header */

/* Folder 0 is where the compiler ran. */
static void add_path(LineTableReader *reader, LinePaths *paths, const char *name, uint64_t folder) {
    /* The object may have been made on another system than this. */
    bool is_absolute = name[0] == '/' || name[0] == '\\' || starts_with_drive(name);
    if (!is_absolute && folder > 0 && folder < reader->folders.count)
        name = text_format(&reader->job->arena, "%s/%s", reader->folders.items[folder], name).data;
    VECTOR_PUSH(reader->job, paths, name);
}

/* Before version 5, each list counts from 1 and ends with an empty name. */
static void read_plain_paths(LineTableReader *reader) {
    add_path(reader, &reader->folders, "", 0);
    for (const char *name = dwarf_read_string(&reader->cursor); *name;
         name = dwarf_read_string(&reader->cursor))
        add_path(reader, &reader->folders, name, 0);

    add_path(reader, &reader->files, "", 0);
    for (const char *name = dwarf_read_string(&reader->cursor); *name;
         name = dwarf_read_string(&reader->cursor)) {
        uint64_t folder = dwarf_read_unsigned(&reader->cursor);
        dwarf_read_unsigned(&reader->cursor); /* its time */
        dwarf_read_unsigned(&reader->cursor); /* its size */
        add_path(reader, &reader->files, name, folder);
    }
}

/* `format` is at a list of what each field of the entry holds, and in what form. */
static void read_described_path(LineTableReader *reader, LineTableReader format,
                                uint64_t field_count, LinePaths *paths) {
    const char *name = "";
    uint64_t folder = 0;
    for (uint64_t i = 0; i < field_count; i++) {
        uint64_t content = dwarf_read_unsigned(&format.cursor);
        uint64_t form = dwarf_read_unsigned(&format.cursor);
        if (content == DW_LNCT_path && form == DW_FORM_string)
            name = dwarf_read_string(&reader->cursor);
        else if (content == DW_LNCT_path)
            name = read_string_by_offset(reader);
        else if (content == DW_LNCT_directory_index)
            folder = read_number(reader, form);
        else
            read_number(reader, form);
    }
    add_path(reader, paths, name, folder);
}

/* In version 5, a list starts with the format of its entries. */
static void read_described_paths(LineTableReader *reader, LinePaths *paths) {
    uint64_t field_count = dwarf_read_fixed(&reader->cursor, 1);
    const LineTableReader format = *reader;
    for (uint64_t i = 0; i < 2 * field_count; i++)
        dwarf_read_unsigned(&reader->cursor);
    uint64_t count = dwarf_read_unsigned(&reader->cursor);
    if (field_count == 0)
        return;
    for (uint64_t i = 0; i < count && dwarf_has_more(&reader->cursor); i++)
        read_described_path(reader, format, field_count, paths);
}

/* Leaves the reader at the start of the program, or at its end if the header makes no sense. */
static LineOpcodes read_header(LineTableReader *reader) {
    uint64_t version = dwarf_read_fixed(&reader->cursor, 2);
    if (version >= 5)
        dwarf_skip(&reader->cursor, 2); /* address_size, segment_selector_size */
    uint64_t header_length = dwarf_read_fixed(&reader->cursor, OFFSET_SIZE);
    uint64_t program = reader->cursor.at + header_length;
    dwarf_skip(&reader->cursor, 1); /* minimum_instruction_length */
    if (version >= 4)
        dwarf_skip(&reader->cursor, 1); /* maximum_operations_per_instruction */
    dwarf_skip(&reader->cursor, 1);     /* default_is_stmt */

    LineOpcodes opcodes;
    opcodes.line_base = (int8_t)dwarf_read_fixed(&reader->cursor, 1);
    opcodes.line_range = (uint8_t)dwarf_read_fixed(&reader->cursor, 1);
    opcodes.opcode_base = (uint8_t)dwarf_read_fixed(&reader->cursor, 1);
    opcodes.operand_counts = reader->cursor.bytes + reader->cursor.at;
    dwarf_skip(&reader->cursor, (uint64_t)opcodes.opcode_base - 1);

    reader->folders.count = 0;
    reader->files.count = 0;
    if (version >= 5) {
        read_described_paths(reader, &reader->folders);
        read_described_paths(reader, &reader->files);
    } else {
        read_plain_paths(reader);
    }

    if (version <= 5 && opcodes.line_range > 0 && program >= reader->cursor.at)
        dwarf_skip(&reader->cursor, program - reader->cursor.at);
    else
        dwarf_skip_to_end(&reader->cursor);
    return opcodes;
}

/* The program */

typedef struct LineMachine {
    SourceLine row;
    uint64_t file; /* an index into LineTableReader.files */
} LineMachine;

static const LineMachine first_state = {.row = {.section = SECTION_UNDEFINED, .line = 1},
                                        .file = 1};

static void add_row(LineTableReader *reader, const LineMachine *machine) {
    if (machine->file >= reader->files.count)
        return;
    SourceLine row = machine->row;
    row.file = reader->files.items[machine->file];
    if (*row.file && row.line > 0)
        VECTOR_PUSH(reader->job, reader->rows, row);
}

static void run_extended(LineTableReader *reader, LineMachine *machine) {
    uint64_t operand_size = dwarf_read_unsigned(&reader->cursor) - 1;
    uint64_t opcode = dwarf_read_fixed(&reader->cursor, 1);
    SourceLine operand = read_reference(reader, operand_size);
    if (opcode == DW_LNE_end_sequence) {
        *machine = first_state;
    } else if (opcode == DW_LNE_set_address) {
        machine->row.section = operand.section;
        machine->row.offset = operand.offset;
    }
}

static void run_standard(LineTableReader *reader, const LineOpcodes *opcodes, LineMachine *machine,
                         unsigned opcode) {
    switch (opcode) {
    case DW_LNS_extended_op:
        run_extended(reader, machine);
        break;
    case DW_LNS_copy:
        add_row(reader, machine);
        break;
    case DW_LNS_advance_pc:
        machine->row.offset += dwarf_read_unsigned(&reader->cursor);
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)dwarf_read_signed(&reader->cursor);
        break;
    case DW_LNS_set_file:
        machine->file = dwarf_read_unsigned(&reader->cursor);
        break;
    case DW_LNS_const_add_pc: /* as far as the last special opcode goes */
        machine->row.offset += (unsigned)(UINT8_MAX - opcodes->opcode_base) / opcodes->line_range;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.offset += dwarf_read_fixed(&reader->cursor, 2);
        break;
    default:
        for (unsigned i = 0; i < opcodes->operand_counts[opcode - 1]; i++)
            dwarf_read_unsigned(&reader->cursor);
    }
}

/* A special opcode advances both the address and the line, and adds a row. */
static void run_special(LineTableReader *reader, const LineOpcodes *opcodes, LineMachine *machine,
                        unsigned opcode) {
    unsigned step = opcode - opcodes->opcode_base;
    machine->row.offset += step / opcodes->line_range;
    machine->row.line += (uint32_t)opcodes->line_base + step % opcodes->line_range;
    add_row(reader, machine);
}

static void read_table(LineTableReader *reader) {
    LineOpcodes opcodes = read_header(reader);
    LineMachine machine = first_state;
    while (dwarf_has_more(&reader->cursor)) {
        unsigned opcode = (unsigned)dwarf_read_fixed(&reader->cursor, 1);
        if (opcode < opcodes.opcode_base)
            run_standard(reader, &opcodes, &machine, opcode);
        else
            run_special(reader, &opcodes, &machine, opcode);
    }
}

static void read_section(Job *job, const Object *object, const Section *section,
                         SourceLines *rows) {
    Relocations scratch = {0};
    LineTableReader reader = {
        .job = job, .object = object, .rows = rows, .cursor.bytes = section->bytes};
    reader.relocations = section_relocations(job, object, section, &scratch);
    while (reader.cursor.at < section->size) {
        reader.cursor.end = section->size;
        uint64_t length = dwarf_read_fixed(&reader.cursor, OFFSET_SIZE);
        reader.cursor.end = MIN(reader.cursor.at + length, section->size);
        read_table(&reader);
    }
}

SourceLines dwarf_read_lines(Job *job, const Object *object) {
    SourceLines rows = {0};
    FOR_EACH (const Section, section, &object->sections) {
        bool is_readable = section->bytes && !(section->flags & SECTION_COMPRESSED);
        if (is_readable && text_equal(section->name, TEXT(".debug_line")))
            read_section(job, object, section, &rows);
    }
    return rows;
}
