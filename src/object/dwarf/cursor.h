/* Reads DWARF's fields one after another. Nothing in a file is trusted: reading past the end gives
 * zeros, and leaves the cursor there. */
#ifndef OBJECT_DWARF_CURSOR_H
#define OBJECT_DWARF_CURSOR_H

#include "object/dwarf/leb128.h"

typedef struct DwarfCursor {
    const uint8_t *bytes;
    uint64_t at, end;
} DwarfCursor;

static inline bool dwarf_has_more(const DwarfCursor *cursor) {
    return cursor->at < cursor->end;
}

static inline void dwarf_skip(DwarfCursor *cursor, uint64_t size) {
    cursor->at += MIN(size, cursor->end - cursor->at);
}

static inline void dwarf_skip_to_end(DwarfCursor *cursor) {
    cursor->at = cursor->end;
}

static inline uint64_t dwarf_read_fixed(DwarfCursor *cursor, size_t width) {
    uint64_t value = 0;
    if (width <= cursor->end - cursor->at)
        value = load_le(cursor->bytes + cursor->at, width);
    dwarf_skip(cursor, width);
    return value;
}

static inline uint64_t dwarf_read_leb128(DwarfCursor *cursor, bool is_signed) {
    uint64_t value =
        load_leb128((Span){cursor->bytes, (size_t)cursor->end}, &cursor->at, is_signed);
    cursor->at = MIN(cursor->at, cursor->end);
    return value;
}

static inline uint64_t dwarf_read_unsigned(DwarfCursor *cursor) {
    return dwarf_read_leb128(cursor, false);
}

static inline int64_t dwarf_read_signed(DwarfCursor *cursor) {
    return (int64_t)dwarf_read_leb128(cursor, true);
}

static inline const char *dwarf_read_string(DwarfCursor *cursor) {
    if (!dwarf_has_more(cursor))
        return "";
    const char *string = (const char *)cursor->bytes + cursor->at;
    const char *end = memchr(string, '\0', (size_t)(cursor->end - cursor->at));
    dwarf_skip(cursor, end ? (uint64_t)(end - string) + 1 : 1);
    return end ? string : "";
}

/* A cursor for the next `size` bytes, which this one steps past. */
static inline DwarfCursor dwarf_read_block(DwarfCursor *cursor, uint64_t size) {
    DwarfCursor block = *cursor;
    dwarf_skip(cursor, size);
    block.end = cursor->at;
    return block;
}

#endif
