/* Digits in any base, without printf or strtol, which are slow and depend on the locale. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include "base/bytes.h"

enum { NOT_A_DIGIT = 36, WIDEST_NUMBER = 255 };

static inline bool is_decimal_digit(char c) {
    return c >= '0' && c <= '9';
}

/* 0 to 35, or NOT_A_DIGIT. */
static inline unsigned digit_value(char c) {
    if (is_decimal_digit(c))
        return (unsigned)(c - '0');
    char lower = ascii_lower(c);
    if (lower >= 'a' && lower <= 'z')
        return (unsigned)(lower - 'a') + 10;
    return NOT_A_DIGIT;
}

/* Removes the decimal digits that `text` starts with, and returns their value: 0 if there are none,
 * and UINT64_MAX if it is too large. */
uint64_t take_decimal(Text *text);

/* Orders names as text, but the numbers in them by value: "lib.so.9" is before "lib.so.10". */
int compare_versions(Text a, Text b);

typedef struct Radix {
    unsigned base;          /* 2 to 64 */
    unsigned fewest_digits; /* at most WIDEST_NUMBER */
    bool capitals;          /* only up to base 36 */
} Radix;

#define DECIMAL ((Radix){.base = 10, .fewest_digits = 1})

void append_digits(Job *job, Bytes *text, uint64_t value, Radix radix);

#endif
