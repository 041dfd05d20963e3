#include "syntax/lexer.h"

#include "syntax/literal.h"
#include "syntax/lookalike.h"

typedef struct Lexer {
    Atoms *atoms;
    const char *end;
    TextLifetime lifetime;
    uint32_t open_brackets; /* a bit for each, set if it was opened by %[ */
    bool substitutes;
} Lexer;

/* What a byte may be part of. */
enum { BLANK = 1, NAME_START = 2, IN_NAME = 4, IN_NUMBER = 8 };

#define o 0
#define B BLANK
#define L (NAME_START | IN_NAME | IN_NUMBER)
#define S (NAME_START | IN_NAME)
#define D (IN_NAME | IN_NUMBER)
#define N IN_NAME
static const uint8_t classes[256] = {
    /* clang-format off */
    o, o, o, o, o, o, o, o, o, B, o, B, B, o, o, o, o, o, o, o, o, o, o, o, o, o, o, o, o, o, o, o,
 /*    !  "  #  $  %  &  '  (  )  *  +  ,  -  .  /  0  1  2  3  4  5  6  7  8  9  :  ;  <  =  >  ? */
    B, o, o, N, N, o, o, o, o, o, o, o, o, o, S, o, D, D, D, D, D, D, D, D, D, D, o, o, o, o, o, S,
 /* @  A  B  C  D  E  F  G  H  I  J  K  L  M  N  O  P  Q  R  S  T  U  V  W  X  Y  Z  [  \  ]  ^  _ */
    S, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, o, o, o, o, L,
 /* `  a  b  c  d  e  f  g  h  i  j  k  l  m  n  o  p  q  r  s  t  u  v  w  x  y  z  {  |  }  ~    */
    o, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, o, o, o, N, o,
    /* clang-format on */
};
#undef o
#undef B
#undef L
#undef S
#undef D
#undef N

/* Characters that are a whole token whatever follows. */
static const uint8_t lone_kinds[256] = {
    [','] = TOKEN_COMMA,       [':'] = TOKEN_COLON,      ['('] = TOKEN_LEFT_PAREN,
    [')'] = TOKEN_RIGHT_PAREN, ['{'] = TOKEN_LEFT_BRACE, ['}'] = TOKEN_RIGHT_BRACE,
    ['+'] = TOKEN_PLUS,        ['-'] = TOKEN_MINUS,      ['*'] = TOKEN_STAR,
    ['~'] = TOKEN_TILDE,
};

/* The rest, longest first. */
static const struct {
    char spelling[5];
    uint8_t kind, alternative;
} operators[] = {
    {"==", TOKEN_EQUAL, 1},
    {"=", TOKEN_EQUAL, 0},
    {"&&", TOKEN_LOGICAL_AND, 0},
    {"&", TOKEN_AND, 0},
    {"||", TOKEN_LOGICAL_OR, 0},
    {"|", TOKEN_OR, 0},
    {"<<<", TOKEN_SHIFT_LEFT, 1},
    {"<<", TOKEN_SHIFT_LEFT, 0},
    {"<=>", TOKEN_COMPARE, 0},
    {"<=", TOKEN_LESS_EQUAL, 0},
    {"<>", TOKEN_NOT_EQUAL, 1},
    {"<", TOKEN_LESS, 0},
    {">>>", TOKEN_SIGNED_SHIFT_RIGHT, 0},
    {">>", TOKEN_SHIFT_RIGHT, 0},
    {">=", TOKEN_GREATER_EQUAL, 0},
    {">", TOKEN_GREATER, 0},
    {"//", TOKEN_SIGNED_SLASH, 0},
    {"/", TOKEN_SLASH, 0},
    {"!=", TOKEN_NOT_EQUAL, 0},
    {"!", TOKEN_BANG, 0},
    {"^^", TOKEN_LOGICAL_XOR, 0},
    {"^", TOKEN_XOR, 0},
    {"$$", TOKEN_SECTION_START, 0},
    {"$", TOKEN_HERE, 0},
    {"%*??", TOKEN_SINGLE_DECLARED_NAME, 0},
    {"%*?", TOKEN_SINGLE_CALLED_NAME, 0},
    {"%??", TOKEN_DECLARED_NAME, 0},
    {"%?", TOKEN_CALLED_NAME, 0},
    {"%+", TOKEN_PASTE, 0},
    {"%,", TOKEN_OPTIONAL_COMMA, 0},
    {"%%", TOKEN_SIGNED_PERCENT, 0},
    {"%", TOKEN_PERCENT, 0},
};

static inline bool is(char c, unsigned class) {
    return classes[(uint8_t)c] & class;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_wide(char c) {
    return (uint8_t)c >= 0x80;
}

static inline Text between(const char *start, const char *end) {
    return (Text){start, (size_t)(end - start)};
}

/* Each function below reads the token at `at` into `token`, and returns where it ends. */

static inline const char *spelled(const Lexer *lexer, TokenKind kind, const char *at,
                                  const char *end, Token *token) {
    Text text = between(at, end);
    *token =
        token_make(kind, lexer->lifetime == TEXT_LASTS ? atom_intern_in_place(lexer->atoms, text)
                                                       : atom_intern(lexer->atoms, text));
    return end;
}

static inline const char *skip_name(const Lexer *lexer, const char *at) {
    for (;;) {
        while (is(*at, IN_NAME))
            at++;
        if (LIKELY(!is_wide(*at)))
            return at;
        WideCharacter character = read_wide_character(between(at, lexer->end));
        if (character.lookalike)
            return at;
        at += character.length;
    }
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at))
        at++;
    return at;
}

/* Where a number ends, and whether it is a float, is plain only at its end: 1e3h is an integer. */
static const char *lex_any_number(const Lexer *lexer, const char *start, Token *token) {
    bool is_hex = *start == '$', is_float = false, has_e = false;
    const char *at = start + is_hex;
    for (;; at++) {
        char c = ascii_lower(*at);
        bool sign_follows = c && (at[1] == '+' || at[1] == '-');
        if (c == 'p' || (c == 'e' && !is_hex)) {
            has_e |= c == 'e';
            is_float |= c == 'p' || sign_follows;
            at += sign_follows;
        } else if (c == '.') {
            /* The dot of `%macro name 1.nolist` is not a point. */
            const char *next = at + 1;
            while (*next == '_')
                next++;
            char after = ascii_lower(*next);
            if (is(after, NAME_START) && after != 'p' && digit_value(after) >= (is_hex ? 16 : 0) &&
                after != 'e')
                break;
            is_float = true;
        } else if (is(c, IN_NUMBER)) {
            is_hex |= c == 'h' || c == 'x';
        } else {
            break;
        }
    }
    is_float |= has_e && !is_hex;
    return spelled(lexer, is_float ? TOKEN_FLOAT : TOKEN_NUMBER, start, at, token);
}

/* Most numbers are short, plain decimal or 0x, and are held in the token itself. */
static inline const char *lex_number(const Lexer *lexer, const char *start, Token *token) {
    const char *at = start;
    uint32_t value = 0;
    bool is_plain;
    if (at[0] == '0' && at[1] == 'x') {
        unsigned lower = 0, upper = 0;
        for (at += 2; digit_value(*at) < 16; at++) {
            value = value << 4 | digit_value(*at);
            lower |= *at >= 'a';
            upper |= *at >= 'A' && *at < 'a';
        }
        size_t digits = (size_t)(at - start) - 2;
        is_plain = digits >= 1 && digits <= 8 && !(lower && upper);
        *token = (Token){value, TOKEN_INTEGER, .digits = digits & 15, .capitals = upper & 1};
    } else {
        uint64_t wide = 0;
        for (; is_digit(*at); at++)
            wide = wide * 10 + (uint64_t)(*at - '0');
        is_plain = at - start <= 10 && wide <= UINT32_MAX && (*start != '0' || at - start == 1);
        *token = token_make(TOKEN_INTEGER, (uint32_t)wide);
    }
    if (LIKELY(is_plain && !is(*at, IN_NUMBER) && *at != '.'))
        return at;
    uint32_t plain_value = token->value;
    const char *end = lex_any_number(lexer, start, token);
    if (is_plain && end == at && is_digit(start[end - start > 1]))
        *token = token_make(TOKEN_INTEGER, plain_value);
    return end;
}

/* Returns the closing quote, or the end of the line. */
static const char *find_closing_quote(const char *at, const char *end) {
    char quote = *at++;
    for (; at < end && *at != quote; at++)
        at += quote == '`' && *at == '\\' && at + 1 < end;
    return at;
}

static bool is_quote(char c) {
    return c == '"' || c == '\'' || c == '`';
}

static const char *lex_string(const Lexer *lexer, const char *at, Token *token) {
    const char *close = find_closing_quote(at, lexer->end);
    return close < lexer->end ? spelled(lexer, TOKEN_STRING, at, close + 1, token)
                              : spelled(lexer, TOKEN_OPEN_STRING, at, close, token);
}

static const char *lex_operator(const Lexer *lexer, const char *at, Token *token) {
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        const char *spelling = operators[i].spelling;
        size_t same = 0;
        while (spelling[same] && spelling[same] == at[same])
            same++;
        if (!spelling[same]) {
            *token = token_make(operators[i].kind, operators[i].alternative);
            return at + same;
        }
    }
    return spelled(lexer, TOKEN_STRAY, at, at + 1, token);
}

static Token parameter_token(Text digits) {
    uint64_t number = 0;
    for (size_t i = 0; i < digits.length; i++)
        number = MIN(number * 10 + digit_value(digits.data[i]), UINT32_MAX);
    if (number > 0)
        return token_make(TOKEN_PARAMETER, (uint32_t)number);
    return token_make(digits.length == 1 ? TOKEN_PARAMETER_COUNT : TOKEN_CAPTURED_LABEL, 0);
}

static const char *lex_percent(Lexer *lexer, const char *at, Token *token);

/* %{x} is %x, fenced off from what follows. */
static const char *lex_braced(Lexer *lexer, const char *at, Token *token) {
    const char *close = memchr(at, '}', (size_t)(lexer->end - at));
    if (!close || close == at + 2)
        return spelled(lexer, TOKEN_STRAY, at, at + 2, token);
    Text inside = between(at + 2, close);
    Text plain = text_format(&lexer->atoms->job->arena, "%%%.*s", TEXT_ARGS(inside));
    Lexer inner = {lexer->atoms, plain.data + plain.length, TEXT_LASTS, 0, false};
    if (*inside.data == '{' || lex_percent(&inner, plain.data, token) != inner.end)
        spelled(lexer, TOKEN_PARAMETER_FORM, inside.data, close, token);
    return close + 1;
}

static const char *lex_percent(Lexer *lexer, const char *at, Token *token) {
    char next = at[1];
    if (is_digit(next)) {
        const char *end = skip_digits(at + 1);
        *token = parameter_token(between(at + 1, end));
        return end;
    }
    if ((is(next, NAME_START) && next != '?') || is_wide(next))
        return spelled(lexer, TOKEN_DIRECTIVE, at, skip_name(lexer, at + 1), token);
    if (next == '%' && skip_name(lexer, at + 2) > at + 2)
        return spelled(lexer, TOKEN_LOCAL_NAME, at + 2, skip_name(lexer, at + 2), token);
    if (next == '$')
        return spelled(lexer, TOKEN_CONTEXT_NAME, at, skip_name(lexer, at + 1), token);
    if ((next == '+' || next == '-') && is_digit(at[2]))
        return spelled(lexer, TOKEN_PARAMETER_FORM, at + 1, skip_digits(at + 2), token);
    if (next == '{')
        return lex_braced(lexer, at, token);
    if (next == '[') {
        lexer->open_brackets = lexer->open_brackets << 1 | 1;
        *token = token_make(TOKEN_INDIRECT, 0);
        return at + 2;
    }
    if (next == '!' && is_quote(at[2]) && find_closing_quote(at + 2, lexer->end) < lexer->end)
        return spelled(lexer, TOKEN_ENVIRONMENT, at, find_closing_quote(at + 2, lexer->end) + 1,
                       token);
    if (next == '!' && is(at[2], IN_NAME))
        return spelled(lexer, TOKEN_ENVIRONMENT, at, skip_name(lexer, at + 2), token);
    return lex_operator(lexer, at, token);
}

static const char *lex_wide(const Lexer *lexer, const char *at, Token *token) {
    WideCharacter character = read_wide_character(between(at, lexer->end));
    return character.lookalike ? spelled(lexer, TOKEN_STRAY, at, at + character.length, token)
                               : spelled(lexer, TOKEN_NAME, at, skip_name(lexer, at), token);
}

static NOINLINE const char *lex_uncommon(Lexer *lexer, const char *at, Token *token) {
    if (*at == '%') {
        at = lex_percent(lexer, at, token);
        lexer->substitutes |= token_is_substituted(*token);
        return at;
    }
    if (is_quote(*at))
        return lex_string(lexer, at, token);
    if (is_wide(*at))
        return lex_wide(lexer, at, token);
    if (*at == '$' && is_digit(at[1]))
        return lex_any_number(lexer, at, token);
    if (*at == '$' && (is(at[1], NAME_START) || is_wide(at[1])))
        return spelled(lexer, TOKEN_NAME, at, skip_name(lexer, at + 1), token);
    return lex_operator(lexer, at, token);
}

static inline const char *lex_token(Lexer *lexer, const char *at, Token *token) {
    if (is(*at, NAME_START)) {
        const char *end = skip_name(lexer, at + 1);
        if (LIKELY(*at != '?' || end > at + 1))
            return spelled(lexer, TOKEN_NAME, at, end, token);
        *token = token_make(TOKEN_QUESTION, 0);
    } else if (lone_kinds[(uint8_t)*at]) {
        *token = token_make(lone_kinds[(uint8_t)*at], 0);
    } else if (is_digit(*at)) {
        return lex_number(lexer, at, token);
    } else if (*at == '[') {
        lexer->open_brackets <<= 1;
        *token = token_make(TOKEN_LEFT_BRACKET, 0);
    } else if (*at == ']') {
        *token = token_make(lexer->open_brackets & 1 ? TOKEN_INDIRECT_END : TOKEN_RIGHT_BRACKET, 0);
        lexer->open_brackets >>= 1;
    } else {
        return lex_uncommon(lexer, at, token);
    }
    return at + 1;
}

static inline const char *skip_blanks(const Lexer *lexer, const char *at) {
    for (;;) {
        while (is(*at, BLANK))
            at++;
        if (LIKELY(!is_wide(*at)))
            return at;
        WideCharacter character = read_wide_character(between(at, lexer->end));
        if (!character.lookalike || character.lookalike->replacement != ' ')
            return at;
        at += character.length;
    }
}

bool lex_line(Atoms *atoms, Text line, TextLifetime lifetime, TokenVector *tokens) {
    Lexer lexer = {atoms, line.data + line.length, lifetime, 0, false};
    tokens->count = 0;
    VECTOR_RESERVE(atoms->job, tokens, line.length + 1);
    Token *out = tokens->items;
    for (const char *at = line.data;; out++) {
        const char *start = skip_blanks(&lexer, at);
        size_t column = (size_t)(start - line.data) + 1;
        Token place = {.spaced = start != at,
                       .column = column <= UINT16_MAX ? (uint16_t)column : 0};
        if (start >= lexer.end || *start == ';') {
            place.spaced = false;
            *out = token_in_place_of(token_make(TOKEN_END, 0), place);
            break;
        }
        Token token;
        at = lex_token(&lexer, start, &token);
        *out = token_in_place_of(token, place);
    }
    tokens->count = (size_t)(out - tokens->items);
    return lexer.substitutes;
}

size_t rough_token_length(Text text) {
    const char *end = text.data + text.length;
    if (text.length > 0 && is_quote(*text.data))
        return MIN((size_t)(find_closing_quote(text.data, end) + 1 - text.data), text.length);
    const char *at = text.data;
    while (at < end && *at == '%')
        at++;
    while (at < end && (is(*at, IN_NAME) || is_wide(*at)))
        at++;
    return MAX((size_t)(at - text.data), 1);
}
