/* Tells the kinds of COFF file apart, and reads the records that they share.
 *
 * An object has no magic: it starts with its machine's number. The two newer kinds start with the
 * impossible 0000 ffff instead, and an image with an MS-DOS header that points at "PE\0\0". */
#include "object/coff/file.h"

#include "base/diagnostic.h"
#include "object/coff/image.h"

enum { BIG_HEADER_SIZE = 56, BIG_CLASS_OFFSET = 12 };

static const char big_object_class[] =
    "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8";

static bool has_at(Span contents, uint64_t offset, Text expected) {
    return offset + expected.length <= contents.size &&
           memcmp(contents.data + offset, expected.data, expected.length) == 0;
}

/* Returns where the machine's number is, or an offset past the end. */
static uint64_t find_machine(Span contents, CoffFileKind *kind) {
    *kind = COFF_OBJECT;
    if (has_at(contents, 0, TEXT("MZ")) && contents.size >= PE_DOS_HEADER_SIZE) {
        uint64_t signature = load_le(contents.data + PE_SIGNATURE_POINTER, 4);
        *kind = COFF_IMAGE;
        return has_at(contents, signature, TEXT("PE\0\0")) ? signature + 4 : contents.size;
    }
    if (!has_at(contents, 0, TEXT("\0\0\xff\xff")))
        return 0;
    *kind = has_at(contents, 4, TEXT("\0\0")) ? COFF_SHORT_IMPORT : COFF_BIG_OBJECT;
    Text class = {big_object_class, sizeof big_object_class - 1};
    return *kind == COFF_SHORT_IMPORT || has_at(contents, BIG_CLASS_OFFSET, class) ? 6
                                                                                   : contents.size;
}

bool coff_identify(Span contents, AsmFormat *format, CoffFileKind *kind) {
    uint64_t at = find_machine(contents, kind);
    uint64_t machine = at + 2 <= contents.size ? load_le(contents.data + at, 2) : 0;
    *format = machine == IMAGE_FILE_MACHINE_AMD64 ? ASM_FORMAT_WIN64 : ASM_FORMAT_WIN32;
    return machine == coff_machine(*format);
}

void coff_corrupt(const CoffFile *file, const char *what) {
    report_fatal(file->job, file->path, "truncated or corrupt %s file: %s",
                 file->kind == COFF_IMAGE ? "PE" : "COFF", what);
}

Span coff_file_part(const CoffFile *file, uint64_t offset, uint64_t size, const char *what) {
    if (offset > file->contents.size || size > file->contents.size - offset)
        coff_corrupt(file, text_format(&file->job->arena, "it ends before %s does", what).data);
    return (Span){file->contents.data + offset, size};
}

static size_t symbol_size(const CoffFile *file) {
    return COFF_SYMBOL_SIZE + (file->kind == COFF_BIG_OBJECT ? 2 : 0);
}

/* The strings come straight after the symbols, and start with their own size. */
static void find_symbols(CoffFile *file, const uint8_t *offset_and_count) {
    uint64_t offset = load_le(offset_and_count, 4);
    if (offset == 0)
        return;
    file->symbol_count = (uint32_t)load_le(offset_and_count + 4, 4);
    file->symbols = coff_file_part(file, offset, (uint64_t)file->symbol_count * symbol_size(file),
                                   "the symbol table");
    offset += file->symbols.size;
    uint64_t size = load_le(coff_file_part(file, offset, 4, "the string table").data, 4);
    file->strings = coff_file_part(file, offset, size, "the string table");
}

/* Returns where the section headers are. */
static uint64_t read_header(CoffFile *file) {
    if (file->kind == COFF_BIG_OBJECT) {
        const uint8_t *header = coff_file_part(file, 0, BIG_HEADER_SIZE, "the header").data;
        file->section_count = (uint32_t)load_le(header + 44, 4);
        find_symbols(file, header + 48);
        return BIG_HEADER_SIZE;
    }
    uint64_t at = find_machine(file->contents, &file->kind);
    const uint8_t *header = coff_file_part(file, at, COFF_HEADER_SIZE, "the header").data;
    file->section_count = (uint32_t)load_le(header + 2, 2);
    find_symbols(file, header + 8);
    file->optional_header =
        coff_file_part(file, at + COFF_HEADER_SIZE, load_le(header + 16, 2), "the optional header");
    file->characteristics = (uint16_t)load_le(header + 18, 2);
    return at + COFF_HEADER_SIZE + file->optional_header.size;
}

CoffFile coff_open(Job *job, Span contents, const char *path, bool is_image) {
    CoffFile file = {.job = job, .path = path, .contents = contents};
    if (!coff_identify(contents, &file.format, &file.kind) || file.kind == COFF_SHORT_IMPORT ||
        (file.kind == COFF_IMAGE) != is_image)
        report_fatal(job, path, "not a %s for x86 or x86-64",
                     is_image ? "PE image" : "COFF object");
    uint64_t offset = read_header(&file);
    file.sections = coff_file_part(&file, offset, (uint64_t)file.section_count * COFF_SECTION_SIZE,
                                   "the section table");
    return file;
}

Text coff_padded_text(Span field) {
    const char *text = (const char *)field.data;
    return (Text){text, strnlen(text, field.size)};
}

static Text string_at(const CoffFile *file, uint64_t offset) {
    if (offset >= file->strings.size)
        coff_corrupt(file, "a name lies outside the string table");
    return coff_padded_text((Span){file->strings.data + offset, file->strings.size - offset});
}

/* A long name's place in the string table is "/" and decimal digits, or "//" and base 64. */
static Text section_name(const CoffFile *file, const uint8_t *header) {
    Text name = coff_padded_text((Span){header, COFF_SHORT_NAME});
    if (!text_starts_with(name, TEXT("/")) || name.length == 1)
        return name;
    bool is_decimal = name.data[1] != '/';
    Text digits = is_decimal
                      ? TEXT("0123456789")
                      : TEXT("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    uint64_t offset = 0;
    for (size_t i = is_decimal ? 1 : 2; i < name.length; i++) {
        const char *digit = strchr(digits.data, name.data[i]);
        if (!digit)
            return name;
        offset = offset * digits.length + (uint64_t)(digit - digits.data);
    }
    return string_at(file, offset);
}

CoffSection coff_file_section(const CoffFile *file, uint32_t number) {
    const uint8_t *header = file->sections.data + (size_t)number * COFF_SECTION_SIZE;
    return (CoffSection){
        .name = section_name(file, header),
        .virtual_size = (uint32_t)load_le(header + 8, 4),
        .address = (uint32_t)load_le(header + 12, 4),
        .size = (uint32_t)load_le(header + 16, 4),
        .offset = (uint32_t)load_le(header + 20, 4),
        .relocations_offset = (uint32_t)load_le(header + 24, 4),
        .relocation_count = (uint32_t)load_le(header + 32, 2),
        .characteristics = (uint32_t)load_le(header + 36, 4),
    };
}

/* The file counts sections from 1, and has -1 for absolute symbols and -2 for a debugger's. */
static SectionId symbol_section(const CoffFile *file, const uint8_t *field, size_t width) {
    uint64_t number = load_le(field, width);
    int64_t special = sign_extend(number, width);
    if (special == -1 || special == -2)
        return SECTION_ABSOLUTE;
    if (number > file->section_count)
        coff_corrupt(file, "a symbol's section number is out of range");
    return number == IMAGE_SYM_UNDEFINED ? SECTION_UNDEFINED : (SectionId)(number - 1);
}

CoffSymbol coff_file_symbol(const CoffFile *file, uint32_t number) {
    size_t size = symbol_size(file);
    const uint8_t *record = file->symbols.data + number * size, *end = record + size;
    if (end[-1] >= file->symbol_count - number)
        coff_corrupt(file, "a symbol's records run past the end of the table");
    bool has_long_name = load_le(record, 4) == 0 && load_le(record + 4, 4) != 0;
    return (CoffSymbol){
        .name = has_long_name ? string_at(file, load_le(record + 4, 4))
                              : coff_padded_text((Span){record, COFF_SHORT_NAME}),
        .value = (uint32_t)load_le(record + 8, 4),
        .section = symbol_section(file, record + 12, size - 16),
        .type = (uint16_t)load_le(end - 4, 2),
        .storage_class = end[-2],
        .auxiliary_count = end[-1],
        .auxiliary = {end, end[-1] * size},
    };
}
