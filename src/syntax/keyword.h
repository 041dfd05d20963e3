/* The reserved words of the language, other than those of x86. Case does not matter in them. */
#ifndef SYNTAX_KEYWORD_H
#define SYNTAX_KEYWORD_H

#include "base/text.h"

/* Members of a family differ in their detail, which is given here. */
typedef enum KeywordKind {
    KEYWORD_NONE,
    KEYWORD_DATA,    /* db...: the size */
    KEYWORD_RESERVE, /* resb...: the size */
    KEYWORD_INCBIN,
    KEYWORD_EQU,
    KEYWORD_TIMES,
    KEYWORD_SIZE, /* byte...: the size */
    KEYWORD_STRICT,
    KEYWORD_SHORT,
    KEYWORD_NEAR,
    KEYWORD_FAR,
    KEYWORD_TO,
    KEYWORD_NOSPLIT,
    KEYWORD_REL,
    KEYWORD_ABS,
    KEYWORD_DUP,
    KEYWORD_SEG,
    KEYWORD_WRT,
    KEYWORD_PTR,
    KEYWORD_MASM_PTR,
    KEYWORD_MASM_FLAT,
    KEYWORD_FLOAT_CONSTANT,
    KEYWORD_FLOAT_FUNCTION, /* a FloatPart */
    KEYWORD_WIDEN,          /* the size of a unit, plus 1 if it is big-endian */
    KEYWORD_LOGARITHM,      /* a Logarithm */
    KEYWORD_KIND_COUNT,
} KeywordKind;

typedef enum FloatPart {
    PART_8,
    PART_16,
    PART_BRAIN_16,
    PART_32,
    PART_64,
    PART_80_MANTISSA,
    PART_80_EXPONENT,
    PART_128_LOW,
    PART_128_HIGH,
} FloatPart;

/* What to do about a number that is no power of two. */
typedef enum Logarithm { LOG_EXACT, LOG_WARN, LOG_FLOOR, LOG_CEILING } Logarithm;

typedef struct Keyword {
    uint8_t kind; /* KeywordKind */
    uint8_t detail;
} Keyword;

enum { LONGEST_RESERVED_WORD = 24 };

/* Writes `name` in lower case to `buffer`. The result is empty if no reserved word is so long. */
Text fold_short_name(Text name, char buffer[LONGEST_RESERVED_WORD]);

Keyword find_keyword(Text name);

/* The keyword for a size in bytes, such as "dword". */
const char *size_name(size_t size);

#endif
