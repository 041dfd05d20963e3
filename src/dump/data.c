/* Bytes as data lines: runs of one value folded, text in quotes, and relocated fields by name. */
#include "dump/lines.h"
#include "x86/spell.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 8, CHARACTERS_PER_LINE = 56, SHORTEST_RUN = 8, SHORTEST_TEXT = 4 };

static size_t count_repeats(Span bytes) {
    size_t count = 1;
    while (count < bytes.size && bytes.data[count] == bytes.data[0])
        count++;
    return count;
}

static size_t count_characters(Span bytes) {
    size_t count = 0;
    while (count < MIN(bytes.size, CHARACTERS_PER_LINE) && bytes.data[count] >= ' ' &&
           bytes.data[count] <= '~' && bytes.data[count] != '"')
        count++;
    return count;
}

static bool starts_text(Span bytes) {
    return count_characters(bytes) >= SHORTEST_TEXT;
}

static void print_byte(Printer *printer, Text before, uint8_t byte) {
    print_text(printer, COLOUR_NONE, before);
    printer_close(printer, x86_write_hex(printer_open(printer, 2), byte, 2));
}

/* These print one line's worth, and return how many bytes that took. */

static size_t print_quoted(Printer *printer, Span bytes) {
    size_t count = count_characters(bytes);
    print_format(printer, COLOUR_NONE, "db \"%.*s\"", (int)count, (const char *)bytes.data);
    for (const char *ending = "\r\n"; ending; ending = *ending ? ending + 1 : NULL) {
        if (count < bytes.size && bytes.data[count] == (uint8_t)*ending)
            print_format(printer, COLOUR_NONE, ", %u", bytes.data[count++]);
    }
    return count;
}

static size_t print_numbers(Printer *printer, Span bytes, size_t most, bool may_be_text) {
    size_t count = 0;
    do {
        print_byte(printer, count == 0 ? TEXT("db 0x") : TEXT(", 0x"), bytes.data[count]);
        count++;
    } while (count < MIN(bytes.size, most) &&
             !(may_be_text && starts_text((Span){bytes.data + count, bytes.size - count})));
    return count;
}

static size_t print_some(Printer *printer, Span bytes, PieceKind kind) {
    if (kind == PIECE_INSTRUCTION)
        return print_numbers(printer, bytes, X86_MAX_LENGTH, false);
    size_t repeats = count_repeats(bytes);
    if (repeats >= SHORTEST_RUN) {
        print_format(printer, COLOUR_NONE, "times %zu db 0x%02x", repeats, bytes.data[0]);
        return repeats;
    }
    return starts_text(bytes) ? print_quoted(printer, bytes)
                              : print_numbers(printer, bytes, BYTES_PER_LINE, true);
}

static void print_field(const Lines *lines, const Piece *piece, const Relocation *relocation) {
    Text expression = express_relocation(lines, piece, relocation, NULL);
    print_format(lines->printer, COLOUR_NONE, "d%c %.*s", "bwdq"[floor_log2(relocation->width)],
                 TEXT_ARGS(expression));
}

void print_data(const Lines *lines, const Piece *piece) {
    size_t next = 0;
    for (uint64_t at = 0; at < piece->size; print_line_end(lines->printer)) {
        const Relocation *field = next < piece->relocation_count ? &piece->relocations[next] : NULL;
        uint64_t end = field ? field->offset - piece->spot.offset : piece->size;
        print_margin(lines, piece, at, 0);
        if (!piece->bytes) {
            print_format(lines->printer, COLOUR_NONE, "resb %" PRIu64, piece->size);
            at = end;
        } else if (at < end) {
            at += print_some(lines->printer, (Span){piece->bytes + at, end - at}, piece->kind);
        } else {
            print_field(lines, piece, field);
            at += piece->relocations[next++].width;
        }
    }
}
