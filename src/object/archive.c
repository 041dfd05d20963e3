/* Reads `ar` archives.
 *
 * After the magic, each member is a header of text fields and its contents, padded to an even size.
 * The first few are special: "/" is the index, "/SYM64/" the same with wider numbers, and "//"
 * holds the names too long for a header, which gives "/OFFSET" instead. */
#include "object/archive.h"

#include "base/diagnostic.h"

enum { MAGIC_SIZE = 8, HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_OFFSET = 48, SIZE_DIGITS = 10 };

static const char plain_magic[] = "!<arch>\n", thin_magic[] = "!<thin>\n";

bool archive_has_magic(Span file) {
    return file.size >= MAGIC_SIZE && (memcmp(file.data, plain_magic, MAGIC_SIZE) == 0 ||
                                       memcmp(file.data, thin_magic, MAGIC_SIZE) == 0);
}

static _Noreturn void corrupt(const Archive *archive, const char *what) {
    report_fatal(archive->job, archive->path, "truncated or corrupt archive: %s", what);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static uint64_t read_decimal(const char *digits, size_t most) {
    uint64_t value = 0;
    for (size_t i = 0; i < most && is_digit(digits[i]); i++)
        value = value * 10 + (uint64_t)(digits[i] - '0');
    return value;
}

static uint64_t load_be(const uint8_t *from, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | from[i];
    return value;
}

static bool is_special(Text field) {
    return field.data[0] == '/' && !is_digit(field.data[1]);
}

/* The member with the name field of its header, untrimmed, as its name. */
static ArchiveMember read_header(const Archive *archive, uint64_t offset) {
    Span file = archive->contents;
    if (offset > file.size || file.size - offset < HEADER_SIZE)
        corrupt(archive, "a member's header runs past the end of the file");
    const char *header = (const char *)file.data + offset;
    if (memcmp(header + HEADER_SIZE - 2, "`\n", 2) != 0)
        corrupt(archive, "a member's header is malformed");
    Text field = {header, NAME_SIZE};
    uint64_t start = offset + HEADER_SIZE;
    uint64_t size = read_decimal(header + SIZE_OFFSET, SIZE_DIGITS);
    if (archive->is_thin && !is_special(field))
        size = 0;
    if (size > file.size - start)
        corrupt(archive, "a member runs past the end of the file");
    return (ArchiveMember){field, {file.data + start, size}, align_up(start + size, 2)};
}

Archive archive_open(Job *job, Span file, const char *path) {
    Archive archive = {.job = job, .path = path, .contents = file, .first_member = MAGIC_SIZE};
    if (!archive_has_magic(file))
        corrupt(&archive, "it does not start as one");
    archive.is_thin = memcmp(file.data, thin_magic, MAGIC_SIZE) == 0;
    while (archive.first_member < file.size) {
        ArchiveMember member = read_header(&archive, archive.first_member);
        if (!is_special(member.name))
            break;
        if (member.name.data[1] == '/') {
            archive.long_names = member.contents;
        } else if (!archive.index.data) { /* Windows adds a second index, in another order. */
            archive.index = member.contents;
            archive.index_width = text_starts_with(member.name, TEXT("/SYM64/")) ? 8 : 4;
        }
        archive.first_member = member.next;
    }
    return archive;
}

static Text long_name(const Archive *archive, uint64_t offset) {
    if (offset >= archive->long_names.size)
        corrupt(archive, "a member's name lies outside the table of names");
    Text name = {(const char *)archive->long_names.data + offset, 0};
    while (offset + name.length < archive->long_names.size && name.data[name.length] != '\n' &&
           name.data[name.length] != '\0')
        name.length++;
    return name;
}

ArchiveMember archive_member(const Archive *archive, uint64_t offset) {
    ArchiveMember member = read_header(archive, offset);
    Text *name = &member.name;
    if (name->data[0] == '/' && is_digit(name->data[1]))
        *name = long_name(archive, read_decimal(name->data + 1, NAME_SIZE - 1));
    while (text_ends_with(*name, TEXT(" ")))
        name->length--;
    name->length -= text_ends_with(*name, TEXT("/"));
    return member;
}

/* The index is a count, that many members' offsets, and that many names. */
ArchiveSymbols archive_symbols(const Archive *archive) {
    ArchiveSymbols symbols = {0};
    Span index = archive->index;
    size_t width = archive->index_width;
    if (!index.data)
        return symbols;
    if (index.size < width || load_be(index.data, width) >= index.size / width)
        corrupt(archive, "the index is cut short");
    size_t count = load_be(index.data, width);
    VECTOR_RESERVE(archive->job, &symbols, count);
    const char *name = (const char *)index.data + (count + 1) * width;
    const char *end = (const char *)index.data + index.size;
    while (symbols.count < count) {
        const char *name_end = memchr(name, '\0', (size_t)(end - name));
        if (!name_end)
            corrupt(archive, "the index is cut short");
        uint64_t member = load_be(index.data + (symbols.count + 1) * width, width);
        symbols.items[symbols.count++] = (ArchiveSymbol){{name, (size_t)(name_end - name)}, member};
        name = name_end + 1;
    }
    return symbols;
}
