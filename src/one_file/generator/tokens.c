/* Cuts C into tokens, just finely enough to tell words from comments, strings and numbers. */
#include "one_file/generator/amalgam.h"

#include <ctype.h>

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_quote_mark(char c) {
    return c == '"' || c == '\'';
}

/* Skips blanks and comments, up to the end of the line. */
static const char *skip_c_blanks(const char *at) {
    for (;;) {
        if (*at == ' ' || *at == '\t') {
            at++;
        } else if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            at = close ? close + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

/* A quote that is not closed, as in the text of an #error, ends with its line. */
static const char *end_of_quoted(const char *at) {
    char mark = *at++;
    while (*at && *at != mark && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at == mark ? at + 1 : at;
}

static const char *end_of_c_token(const char *at) {
    if (is_quote_mark(*at))
        return end_of_quoted(at);
    if (is_word_character(*at)) {
        bool is_number = isdigit((unsigned char)*at);
        while (is_word_character(*at) || (is_number && *at == '.'))
            at++;
        /* As in L"wide". */
        return is_quote_mark(*at) ? end_of_quoted(at) : at;
    }
    static const char longer[][4] = {"...", "->", "--", "##"};
    for (size_t i = 0; i < COUNT_OF(longer); i++)
        if (strncmp(at, longer[i], strlen(longer[i])) == 0)
            return at + strlen(longer[i]);
    return at + 1;
}

static CToken read_c_token(Amalgam *amalgam, const char *at) {
    const char *end = end_of_c_token(at);
    CToken token = {.text = {at, (size_t)(end - at)}};
    bool starts_as_word = is_word_character(*at) && !isdigit((unsigned char)*at);
    if (starts_as_word && is_word_character(end[-1]))
        token.word = atom_intern_in_place(&amalgam->atoms, token.text);
    return token;
}

/* Returns the end of the line. */
static const char *read_c_line(Amalgam *amalgam, const char *at, CTokens *tokens) {
    for (at = skip_c_blanks(at); *at && *at != '\n'; at = skip_c_blanks(at)) {
        CToken token = read_c_token(amalgam, at);
        VECTOR_PUSH(amalgam->job, tokens, token);
        at += token.text.length;
    }
    return at;
}

/* An empty token ends each list, so that looking one ahead is always safe. */
static void end_c_tokens(Amalgam *amalgam, CTokens *tokens, const char *at) {
    VECTOR_PUSH(amalgam->job, tokens, (CToken){.text = {at, 0}});
}

void cut_into_c_tokens(Amalgam *amalgam, CFile *file) {
    const char *at = file->text.data;
    while (*at) {
        if (*skip_c_blanks(at) == '#') {
            CTokens directive = {0};
            at = read_c_line(amalgam, at, &directive);
            end_c_tokens(amalgam, &directive, at);
            VECTOR_PUSH(amalgam->job, &file->directives, directive);
        } else {
            at = read_c_line(amalgam, at, &file->code);
        }
        if (*at == '\n')
            at++;
    }
    end_c_tokens(amalgam, &file->code, at);
}

CPhrase c_phrase_of(const CTokens *tokens) {
    return (CPhrase){tokens->items, &VECTOR_LAST(tokens)};
}

bool c_token_is(const CToken *token, const char *spelling) {
    return text_equal(token->text, text_of(spelling));
}

Text c_string_contents(const CToken *string) {
    return text_before(text_from(string->text, 1), '"');
}

bool c_directive_is(const CTokens *directive, const char *name) {
    return c_token_is(&directive->items[1], name);
}

static bool is_one_of_marks(const CToken *token, const char *marks) {
    return token->text.length == 1 && strchr(marks, token->text.data[0]);
}

CToken *c_token_after(CToken *token, CPhrase phrase) {
    int depth = 0;
    do {
        if (is_one_of_marks(token, "([{"))
            depth++;
        else if (is_one_of_marks(token, ")]}"))
            depth--;
        token++;
    } while (depth > 0 && token < phrase.end);
    return token;
}
