/* UTF-8 spells a character as a lead byte, which says how many continuation bytes follow, and six
 * more bits in each of those:
 *
 *     0xxxxxxx
 *     110xxxxx 10xxxxxx
 *     1110xxxx 10xxxxxx 10xxxxxx
 *     11110xxx 10xxxxxx 10xxxxxx 10xxxxxx
 *
 * UTF-16 spells one that needs more than 16 bits as two surrogates, which hold ten bits each. */
#include "base/unicode.h"

#include <assert.h>

enum {
    CONTINUATION_MARK = 0x80,
    CONTINUATION_BITS = 6,
    CONTINUATION_MASK = (1 << CONTINUATION_BITS) - 1,

    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    LAST_SURROGATE = 0xdfff,
    SURROGATE_BITS = 10,
    SURROGATE_MASK = (1 << SURROGATE_BITS) - 1,
    FIRST_PAIRED_CHARACTER = 0x10000,

    LAST_CHARACTER = 0x10ffff,
};

/* By the number of continuation bytes. The last two are beyond Unicode, but NASM writes them. */
static const struct {
    uint8_t lead_mark;
    uint32_t first_character;
} utf8_forms[] = {{0x00, 0},       {0xc0, 0x80},     {0xe0, 0x800},
                  {0xf0, 0x10000}, {0xf8, 0x200000}, {0xfc, 0x4000000}};

static bool is_surrogate(uint32_t unit) {
    return unit >= FIRST_HIGH_SURROGATE && unit <= LAST_SURROGATE;
}

char *put_utf8(char *out, uint32_t character) {
    size_t last = 0;
    while (last + 1 < COUNT_OF(utf8_forms) && character >= utf8_forms[last + 1].first_character)
        last++;
    for (size_t i = last; i > 0; i--) {
        out[i] = (char)(CONTINUATION_MARK | (character & CONTINUATION_MASK));
        character >>= CONTINUATION_BITS;
    }
    out[0] = (char)(utf8_forms[last].lead_mark | character);
    return out + last + 1;
}

bool take_utf8(Text *text, uint32_t *character) {
    enum { LAST_LEAD_BYTE = 0xf4 };
    assert(text->length > 0);
    uint8_t lead = (uint8_t)text->data[0];
    if (is_utf8_continuation(text->data[0]) || lead > LAST_LEAD_BYTE)
        return false;
    size_t last = 0;
    while (lead >= utf8_forms[last + 1].lead_mark)
        last++;
    if (last >= text->length)
        return false;
    *character = (uint32_t)(lead - utf8_forms[last].lead_mark);
    for (size_t i = 1; i <= last; i++) {
        if (!is_utf8_continuation(text->data[i]))
            return false;
        *character = *character << CONTINUATION_BITS | ((uint8_t)text->data[i] & CONTINUATION_MASK);
    }
    *text = text_from(*text, last + 1);
    bool is_shortest_form = *character >= utf8_forms[last].first_character;
    return is_shortest_form && *character <= LAST_CHARACTER && !is_surrogate(*character);
}

static bool take_utf16_unit(Text *text, bool big_endian, uint32_t *unit) {
    if (text->length < UTF16_UNIT_SIZE)
        return false;
    uint32_t first = (uint8_t)text->data[0];
    uint32_t second = (uint8_t)text->data[1];
    *unit = big_endian ? first << 8 | second : second << 8 | first;
    *text = text_from(*text, UTF16_UNIT_SIZE);
    return true;
}

bool take_utf16(Text *text, bool big_endian, uint32_t *character) {
    uint32_t high, low;
    if (!take_utf16_unit(text, big_endian, &high))
        return false;
    *character = high;
    if (!is_surrogate(high))
        return true;
    if (high >= FIRST_LOW_SURROGATE || !take_utf16_unit(text, big_endian, &low))
        return false;
    uint32_t bits = (high & SURROGATE_MASK) << SURROGATE_BITS | (low & SURROGATE_MASK);
    *character = FIRST_PAIRED_CHARACTER + bits;
    return low >= FIRST_LOW_SURROGATE && low <= LAST_SURROGATE;
}

static char *put_code_unit(char *out, uint32_t unit, size_t size, bool big_endian) {
    for (size_t i = 0; i < size; i++)
        out[big_endian ? size - 1 - i : i] = (char)(unit >> (8 * i));
    return out + size;
}

bool widen_string(Arena *arena, Text *string, size_t unit_size, bool big_endian) {
    char *start = arena_allocate(arena, string->length * unit_size);
    char *out = start;
    Text rest = *string;
    while (rest.length > 0) {
        uint32_t character;
        if (!take_utf8(&rest, &character))
            return false;
        if (unit_size == UTF16_UNIT_SIZE && character >= FIRST_PAIRED_CHARACTER) {
            uint32_t bits = character - FIRST_PAIRED_CHARACTER;
            uint32_t high = FIRST_HIGH_SURROGATE | bits >> SURROGATE_BITS;
            uint32_t low = FIRST_LOW_SURROGATE | (bits & SURROGATE_MASK);
            out = put_code_unit(out, high, unit_size, big_endian);
            out = put_code_unit(out, low, unit_size, big_endian);
        } else {
            out = put_code_unit(out, character, unit_size, big_endian);
        }
    }
    *string = (Text){start, (size_t)(out - start)};
    return true;
}
