#include "nasm/literal.h"

#include "base/unicode.h"

unsigned base_of_letter(char letter) {
    switch (ascii_lower(letter)) {
    case 'b':
    case 'y':
        return 2;
    case 'o':
    case 'q':
        return 8;
    case 'd':
    case 't':
        return 10;
    case 'h':
    case 'x':
        return 16;
    default:
        return 0;
    }
}

static unsigned base_of_prefix(Text number) {
    if (number.length > 1 && number.data[0] == '$')
        return 16;
    if (number.length > 2 && number.data[0] == '0')
        return base_of_letter(number.data[1]);
    return 0;
}

static unsigned base_of_suffix(Text number) {
    return number.length > 1 ? base_of_letter(number.data[number.length - 1]) : 0;
}

/* Leaves only the digits, and returns their base. A number may seem to have both a prefix and a
 * suffix, as 0b1h and 0x1b do. The larger base wins: the other letter is one of its digits. */
static unsigned strip_base(Text *number) {
    unsigned prefix = base_of_prefix(*number);
    unsigned suffix = base_of_suffix(*number);
    if (prefix > suffix) {
        *number = text_from(*number, number->data[0] == '$' ? 1 : 2);
        return prefix;
    }
    if (suffix > prefix) {
        number->length--;
        return suffix;
    }
    return 10;
}

NumberOutcome parse_number(Text spelling, uint64_t *value) {
    Text digits = spelling;
    unsigned base = strip_base(&digits);
    uint64_t most_before_a_digit = UINT64_MAX / base;
    NumberOutcome outcome = digits.length > 0 ? NUMBER_FINE : NUMBER_MALFORMED;
    *value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (digits.data[i] == '_')
            continue;
        unsigned digit = digit_value(digits.data[i]);
        if (digit >= base)
            return NUMBER_MALFORMED;
        if (*value > most_before_a_digit || *value * base > UINT64_MAX - digit)
            outcome = NUMBER_TOO_BIG;
        *value = *value * base + digit;
    }
    return outcome;
}

/* Strings. Only those between backquotes have escapes. */

enum { OCTAL_ESCAPE_DIGITS = 3, BYTE_DIGITS = 2, SHORT_CODE_DIGITS = 4, LONG_CODE_DIGITS = 8 };

static const struct {
    char letter, byte;
} escapes[] = {
    {'a', '\a'}, {'b', '\b'}, {'t', '\t'}, {'n', '\n'},
    {'v', '\v'}, {'f', '\f'}, {'r', '\r'}, {'e', '\033'},
};

/* Any other character stands for itself. */
static char byte_of_escape(char letter) {
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (escapes[i].letter == letter)
            return escapes[i].byte;
    return letter;
}

static char escape_of_byte(char byte) {
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (escapes[i].byte == byte)
            return escapes[i].letter;
    return byte;
}

static bool starts_with_digit(Text text, unsigned base) {
    return text.length > 0 && digit_value(*text.data) < base;
}

static char take_character(Text *text) {
    char c = *text->data;
    *text = text_from(*text, 1);
    return c;
}

static uint32_t take_digits(Text *text, unsigned base, size_t most) {
    uint32_t value = 0;
    for (size_t i = 0; i < most && starts_with_digit(*text, base); i++) {
        char digit = take_character(text);
        value = value * base + digit_value(digit);
    }
    return value;
}

/* Takes an escape off `text`, which starts after the backslash. Returns the place in `out` after
 * the bytes that it stands for. */
static char *put_escape(char *out, Text *text) {
    if (starts_with_digit(*text, 8)) {
        *out = (char)take_digits(text, 8, OCTAL_ESCAPE_DIGITS);
        return out + 1;
    }
    char letter = take_character(text);
    bool digits_follow = starts_with_digit(*text, 16);
    if (digits_follow && ascii_lower(letter) == 'u') {
        uint32_t code = take_digits(text, 16, letter == 'u' ? SHORT_CODE_DIGITS : LONG_CODE_DIGITS);
        return put_utf8(out, code);
    }
    if (digits_follow && ascii_lower(letter) == 'x')
        *out = (char)take_digits(text, 16, BYTE_DIGITS);
    else
        *out = byte_of_escape(letter);
    return out + 1;
}

Text unquote(Arena *arena, Text spelling) {
    Text inside = {spelling.data + 1, spelling.length - 2};
    if (*spelling.data != '`' || !memchr(inside.data, '\\', inside.length))
        return inside;
    char *start = arena_allocate(arena, inside.length); /* no escape is shorter than its bytes */
    char *out = start;
    while (inside.length > 0) {
        char c = take_character(&inside);
        if (c == '\\' && inside.length > 0)
            out = put_escape(out, &inside);
        else
            *out++ = c;
    }
    return (Text){start, (size_t)(out - start)};
}

bool has_wide_escape(Text spelling) {
    if (*spelling.data != '`')
        return false;
    for (size_t i = 1; i + 1 < spelling.length; i++) {
        if (spelling.data[i] != '\\')
            continue;
        i++;
        Text digits = text_from(spelling, i);
        uint32_t value = take_digits(&digits, 8, OCTAL_ESCAPE_DIGITS);
        if (value > UINT8_MAX)
            return true;
    }
    return false;
}

static bool is_printable(char c) {
    return c >= ' ' && c <= '~';
}

static char choose_quote(Text bytes) {
    bool has_single = false;
    bool has_double = false;
    for (size_t i = 0; i < bytes.length; i++) {
        char c = bytes.data[i];
        if (!is_printable(c))
            return '`';
        if (c == '\'')
            has_single = true;
        if (c == '"')
            has_double = true;
    }
    if (!has_single)
        return '\'';
    return has_double ? '`' : '"';
}

static void append_escaped(Job *job, Bytes *text, Text bytes) {
    while (bytes.length > 0) {
        char c = take_character(&bytes);
        char letter = escape_of_byte(c);
        /* An octal escape has all its digits only if another digit follows it. */
        int digits = starts_with_digit(bytes, 8) ? OCTAL_ESCAPE_DIGITS : 1;
        if (is_printable(c) && c != '`' && c != '\\')
            VECTOR_PUSH(job, text, (uint8_t)c);
        else if (is_printable(letter))
            bytes_append_format(job, text, "\\%c", letter);
        else
            bytes_append_format(job, text, "\\%0*o", digits, (uint8_t)c);
    }
}

void append_string_literal(Job *job, Bytes *text, Text bytes) {
    char quote = choose_quote(bytes);
    VECTOR_PUSH(job, text, (uint8_t)quote);
    if (quote == '`')
        append_escaped(job, text, bytes);
    else
        bytes_append_text(job, text, bytes);
    VECTOR_PUSH(job, text, (uint8_t)quote);
}
