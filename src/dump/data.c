/* Bytes as data lines: runs of one value folded, text in quotes, and relocated fields by name. */
#include "dump/expression.h"
#include "dump/margin.h"
#include "x86/spell.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 8, CHARACTERS_PER_LINE = 56, SHORTEST_RUN = 8, SHORTEST_TEXT = 4 };

static size_t count_repeats(Span bytes) {
    size_t count = 1;
    while (count < bytes.size && bytes.data[count] == bytes.data[0])
        count++;
    return count;
}

static bool can_be_quoted(uint8_t byte) {
    return byte >= ' ' && byte <= '~' && byte != '"';
}

static size_t count_characters(Span bytes) {
    size_t most = MIN(bytes.size, CHARACTERS_PER_LINE);
    size_t count = 0;
    while (count < most && can_be_quoted(bytes.data[count]))
        count++;
    return count;
}

static bool starts_text(Span bytes) {
    return count_characters(bytes) >= SHORTEST_TEXT;
}

/* How many bytes of a line come before any text. */
static size_t count_numbers(Span bytes) {
    size_t most = MIN(bytes.size, BYTES_PER_LINE);
    size_t count = 1;
    while (count < most && !starts_text((Span){bytes.data + count, bytes.size - count}))
        count++;
    return count;
}

/* With printf, a dump of libc's .rodata would take two thirds longer. */
static void print_numbers(Printer *printer, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        print_text(printer, COLOUR_NONE, i == 0 ? TEXT("db 0x") : TEXT(", 0x"));
        char *at = printer_open(printer, 2);
        printer_close(printer, x86_write_hex(at, bytes[i], 2));
    }
}

/* These two print one line's worth, and return how many bytes that took. */

static size_t print_quoted(Printer *printer, Span bytes) {
    static const uint8_t endings[] = {'\r', '\n', '\0'};
    size_t count = count_characters(bytes);
    print_format(printer, COLOUR_NONE, "db \"%.*s\"", (int)count, (const char *)bytes.data);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (count < bytes.size && bytes.data[count] == endings[i]) {
            print_format(printer, COLOUR_NONE, ", %u", endings[i]);
            count++;
        }
    }
    return count;
}

static size_t print_bytes(Printer *printer, Span bytes, SweepItemKind kind) {
    if (kind == SWEEP_INSTRUCTION) {
        print_numbers(printer, bytes.data, bytes.size);
        return bytes.size;
    }
    size_t repeats = count_repeats(bytes);
    if (repeats >= SHORTEST_RUN) {
        print_format(printer, COLOUR_NONE, "times %zu db 0x%02x", repeats, bytes.data[0]);
        return repeats;
    }
    if (starts_text(bytes))
        return print_quoted(printer, bytes);
    size_t count = count_numbers(bytes);
    print_numbers(printer, bytes.data, count);
    return count;
}

static void print_field(const Disassembly *disassembly, const SweepItem *item,
                        const Relocation *relocation) {
    static const char *const directives[] = {"db", "dw", "dd", "dq"};
    Text expression = express_relocation(disassembly, item, relocation, NULL);
    print_format(disassembly->printer, COLOUR_NONE, "%s %.*s",
                 directives[floor_log2(relocation->width)], TEXT_ARGS(expression));
}

void print_data_lines(const Disassembly *disassembly, const SweepItem *item) {
    Printer *printer = disassembly->printer;
    size_t next_field = 0;
    uint64_t at = 0;
    while (at < item->size) {
        uint64_t end = item->size; /* of the bytes that are not relocated */
        if (next_field < item->relocation_count)
            end = item->relocations[next_field].offset - item->place.offset;
        print_margin(disassembly, item, at, 0);
        if (!item->bytes) {
            print_format(printer, COLOUR_NONE, "resb %" PRIu64, item->size);
            at = item->size;
        } else if (at < end) {
            at += print_bytes(printer, (Span){item->bytes + at, (size_t)(end - at)}, item->kind);
        } else {
            print_field(disassembly, item, &item->relocations[next_field]);
            at += item->relocations[next_field].width;
            next_field++;
        }
        print_line_end(printer);
    }
}
