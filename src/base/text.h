/* A run of characters that someone else owns. It need not end in a NUL. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Text {
    const char *data;
    size_t length;
} Text;

/* An initialiser from a string literal; TEXT is the same as an expression. */
#define TEXT_INIT(literal)                                                                         \
    { "" literal, sizeof(literal) - 1 }
#define TEXT(literal) ((Text)TEXT_INIT(literal))

/* The two arguments of printf's %.*s. */
#define TEXT_ARGS(text) (int)(text).length, (text).data

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline Text text_from(Text text, size_t start) {
    return (Text){text.data + start, text.length - start};
}

static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_starts_with(Text text, Text prefix) {
    return text.length >= prefix.length && text_equal((Text){text.data, prefix.length}, prefix);
}

static inline bool text_ends_with(Text text, Text suffix) {
    return text.length >= suffix.length &&
           text_equal(text_from(text, text.length - suffix.length), suffix);
}

/* Case is ASCII's alone, whatever the locale. */
static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

bool text_equal_ignoring_case(Text a, Text b);

/* The results end in a NUL, which their length does not count. */
Text text_copy(Arena *arena, Text text);
Text text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
Text text_format_list(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* How many slips of typing turn `a` into `b`: a character added, dropped, changed, or swapped with
 * its neighbour. Any answer above `limit` is given as `limit + 1`. */
unsigned text_distance(Text a, Text b, unsigned limit);

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

/* Reads words, with a last one that overlaps rather than a loop over the odd bytes. */
static inline uint32_t text_hash(Text text) {
    const char *data = text.data;
    size_t length = text.length;
    uint64_t hash = length;
    uint64_t word = 0;
    if (length >= 8) {
        for (size_t at = 0; at + 8 < length; at += 8) {
            memcpy(&word, data + at, 8);
            hash = hash_mix(hash, word);
        }
        memcpy(&word, data + length - 8, 8);
    } else if (length >= 4) {
        uint32_t head, tail;
        memcpy(&head, data, 4);
        memcpy(&tail, data + length - 4, 4);
        word = (uint64_t)tail << 32 | head;
    } else if (length > 0) {
        word = (uint64_t)(uint8_t)data[0] << 8 | (uint64_t)(uint8_t)data[length / 2] << 16 |
               (uint64_t)(uint8_t)data[length - 1] << 24;
    }
    return (uint32_t)(hash_mix(hash, word) * 0x9e3779b97f4a7c15U >> 32);
}

#endif
