/* A run of characters that someone else owns. It need not end in a NUL. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"
#include "base/little_endian.h"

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

/* As strcmp orders them. */
static inline int text_compare(Text a, Text b) {
    size_t common = MIN(a.length, b.length);
    int order = common > 0 ? memcmp(a.data, b.data, common) : 0;
    if (order != 0 || a.length == b.length)
        return order;
    return a.length < b.length ? -1 : 1;
}

static inline bool text_starts_with(Text text, Text prefix) {
    return text.length >= prefix.length && text_equal((Text){text.data, prefix.length}, prefix);
}

static inline bool text_ends_with(Text text, Text suffix) {
    return text.length >= suffix.length &&
           text_equal(text_from(text, text.length - suffix.length), suffix);
}

static inline bool text_contains(Text text, char c) {
    return text.length > 0 && memchr(text.data, c, text.length) != NULL;
}

/* What comes before the first `c`, or all of the text if it has none. */
static inline Text text_before(Text text, char c) {
    const char *found = text.length > 0 ? memchr(text.data, c, text.length) : NULL;
    return found ? (Text){text.data, (size_t)(found - text.data)} : text;
}

/* Where `part`, which is short and not empty, first starts; NULL if nowhere. */
const char *text_find(Text text, Text part);

/* Where the last `c` is, or NULL. */
const char *text_find_last(Text text, char c);

/* Case is ASCII's alone, whatever the locale. */
static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

bool text_equal_ignoring_case(Text a, Text b);

/* The results end in a NUL, which their length does not count. */
Text text_copy(Arena *arena, Text text);
Text text_lower_case(Arena *arena, Text text);
Text text_join(Arena *arena, const Text *parts, size_t count);
Text text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
Text text_format_list(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* How many typos turn `a` into `b`: a character added, dropped, changed, or swapped with
 * its neighbour. Any answer above `limit` is given as `limit + 1`. */
unsigned text_distance(Text a, Text b, unsigned limit);

/* 2^64 divided by the golden ratio. Multiplying by it spreads each bit over the higher ones. */
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15U

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * HASH_MULTIPLIER;
    return hash ^ (hash >> 32);
}

/* Takes the text eight bytes at a time. What is left over is read in pieces that may overlap, so
 * that a short name needs no loop. A byte at a time, a C++ link takes a sixth more instructions.
 * It is the same on every host, since a cross build makes its tables of names on another. */
static inline uint32_t text_hash(Text text) {
    const uint8_t *data = (const uint8_t *)text.data;
    size_t length = text.length;
    uint64_t hash = length;
    uint64_t word = 0;
    if (length >= sizeof word) {
        for (size_t at = 0; at + sizeof word < length; at += sizeof word)
            hash = hash_mix(hash, load_le(data + at, sizeof word));
        word = load_le(data + length - sizeof word, sizeof word);
    } else if (length >= sizeof(uint32_t)) {
        uint64_t head = load_le(data, sizeof(uint32_t));
        uint64_t tail = load_le(data + length - sizeof(uint32_t), sizeof(uint32_t));
        word = tail << 32 | head;
    } else if (length > 0) {
        uint64_t first = data[0];
        uint64_t middle = data[length / 2];
        uint64_t last = data[length - 1];
        word = first << 8 | middle << 16 | last << 24;
    }
    return (uint32_t)(hash_mix(hash, word) * HASH_MULTIPLIER >> 32);
}

#endif
