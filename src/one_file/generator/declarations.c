/* Finds the names that a file declares, without knowing which words are types.
 *
 * Leave out what is in brackets, and macros such as PRINTF_LIKE, and the name is the last word of
 * its declarator: `static const Row *rows[COUNT] = ...`. The brackets of `void (*release)(int)`
 * are the exception, and are known by the bracket that follows them. */
#include "one_file/generator/amalgam.h"

typedef struct CDeclarator {
    CToken *name; /* NULL if there is none, as in `enum {...};` */
    CToken *end;
    bool has_parameters;
} CDeclarator;

static bool starts_tagged_type(const CToken *token) {
    return c_token_is(token, "struct") || c_token_is(token, "union") || c_token_is(token, "enum");
}

/* The token after `struct` and its tag, if it has one. */
static CToken *after_tag(CToken *keyword) {
    return keyword[1].word != NO_ATOM ? keyword + 2 : keyword + 1;
}

static CPhrase inside_brackets(CToken *open, CPhrase phrase) {
    return (CPhrase){open + 1, c_token_after(open, phrase) - 1};
}

static bool ends_declarator(const CToken *token) {
    return token->text.length == 1 && strchr("=,;:{}", token->text.data[0]);
}

/* The likes of __attribute__ are the compiler's. */
static bool may_be_declared(const Amalgam *amalgam, const CToken *token) {
    return token->word != NO_ATOM && token->text.data[0] != '_' && !c_macro_named(amalgam, token);
}

static CDeclarator read_declarator(const Amalgam *amalgam, CPhrase phrase) {
    CDeclarator declarator = {0};
    CToken *at = phrase.start;
    while (at < phrase.end && !ends_declarator(at)) {
        CToken *next = c_token_after(at, phrase);
        if (starts_tagged_type(at)) {
            declarator = (CDeclarator){0};
            next = after_tag(at);
            if (c_token_is(next, "{"))
                next = c_token_after(next, phrase);
        } else if (c_token_is(at, "(") && (c_token_is(next, "(") || c_token_is(next, "["))) {
            declarator = read_declarator(amalgam, inside_brackets(at, phrase));
        } else if (may_be_declared(amalgam, at)) {
            declarator.name = at;
            declarator.has_parameters = c_token_is(next, "(");
        }
        at = next;
    }
    declarator.end = at;
    return declarator;
}

/* Skips an initialiser, or the width of a bit-field, up to its comma or semicolon. */
static CToken *skip_value(CToken *at, CPhrase phrase) {
    if (!c_token_is(at, "=") && !c_token_is(at, ":"))
        return at;
    while (at < phrase.end && !c_token_is(at, ",") && !c_token_is(at, ";"))
        at = c_token_after(at, phrase);
    return at;
}

static void mark_declared_members(const Amalgam *amalgam, CPhrase body) {
    while (body.start < body.end) {
        CDeclarator declarator = read_declarator(amalgam, body);
        if (declarator.name)
            declarator.name->is_verbatim = true;
        body.start = skip_value(declarator.end, body) + 1;
    }
}

void mark_c_members(const Amalgam *amalgam, CPhrase phrase) {
    for (CToken *at = phrase.start; at < phrase.end; at++) {
        bool selects = c_token_is(at, ".") || c_token_is(at, "->");
        if (selects && !c_macro_named(amalgam, at + 1))
            at[1].is_verbatim = true;
        bool has_members = c_token_is(at, "struct") || c_token_is(at, "union");
        if (has_members && c_token_is(after_tag(at), "{"))
            mark_declared_members(amalgam, inside_brackets(after_tag(at), phrase));
    }
}

static void declare_enumerators(Amalgam *amalgam, CFile *file, CPhrase body) {
    while (body.start < body.end) {
        CDeclarator declarator = read_declarator(amalgam, body);
        if (declarator.name)
            declare_c_name(amalgam, file, declarator.name->word, C_NAME_ENUMERATOR);
        body.start = skip_value(declarator.end, body) + 1;
    }
}

/* Those within functions are taken too, which does no harm. */
static void declare_tagged_types(Amalgam *amalgam, CFile *file, CPhrase code) {
    for (CToken *at = code.start; at < code.end; at++) {
        if (!starts_tagged_type(at))
            continue;
        bool has_body = c_token_is(after_tag(at), "{");
        if (at[1].word != NO_ATOM)
            declare_c_name(amalgam, file, at[1].word, has_body ? C_NAME_DEFINED : C_NAME_MENTIONED);
        if (has_body && c_token_is(at, "enum"))
            declare_enumerators(amalgam, file, inside_brackets(after_tag(at), code));
    }
}

static bool has_specifier(CPhrase phrase, const char *keyword) {
    for (CToken *at = phrase.start; at < phrase.end; at = c_token_after(at, phrase))
        if (c_token_is(at, keyword))
            return true;
    return false;
}

/* Reads one declaration or function, and returns the token after it. */
static CToken *read_declaration(Amalgam *amalgam, CFile *file, CPhrase code) {
    CDeclarator declarator = read_declarator(amalgam, code);
    CPhrase first = {code.start, declarator.end};
    bool is_internal = has_specifier(first, "static") || has_specifier(first, "typedef");
    bool is_extern = has_specifier(first, "extern");
    /* The braces of `extern "C" {` hold more declarations. */
    if (is_extern && c_token_is(declarator.end - 1, "\"C\""))
        return declarator.end + 1;
    if (declarator.has_parameters && !is_internal && !is_extern && !is_c_source(file))
        code.start->prototype = declarator.name->word;
    for (;;) {
        bool has_body = c_token_is(declarator.end, "{");
        if (declarator.name) {
            Atom word = declarator.name->word;
            declare_c_name(amalgam, file, word, is_internal ? C_NAME_DEFINED : C_NAME_MENTIONED);
            if (declarator.has_parameters ? has_body : !is_extern)
                amalgam->words[word].is_defined = true;
        }
        CToken *end = skip_value(declarator.end, code);
        if (!c_token_is(end, ","))
            return c_token_after(end, code);
        declarator = read_declarator(amalgam, (CPhrase){end + 1, code.end});
    }
}

void find_c_declarations(Amalgam *amalgam, CFile *file) {
    CPhrase code = c_phrase_of(&file->code);
    mark_c_members(amalgam, code);
    declare_tagged_types(amalgam, file, code);
    while (code.start < code.end)
        code.start = read_declaration(amalgam, file, code);
}
