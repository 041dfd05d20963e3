/* UTF-8, and its conversion to and from the wider encodings. */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include "base/bytes.h"

static inline bool is_ascii(char c) {
    return (uint8_t)c < 0x80;
}

/* Whether it is a later byte of a UTF-8 character. */
static inline bool is_utf8_continuation(char c) {
    return ((uint8_t)c & 0xc0) == 0x80;
}

/* Writes up to six bytes, and returns the place after them. */
char *put_utf8(char *out, uint32_t character);

/* Takes one character off the front of `text`, or returns false if it is malformed. */
bool take_utf8(Text *text, uint32_t *character);

enum { UTF16_UNIT_SIZE = 2 };

/* As take_utf8, from the bytes of UTF-16. */
bool take_utf16(Text *text, bool big_endian, uint32_t *character);

/* Converts UTF-8 to UTF-16 or UTF-32. Returns false if the input is malformed. */
bool widen_string(Arena *arena, Text *string, size_t unit_size, bool big_endian);

#endif
