/* Finds a file's macros, and what they do with their arguments.
 *
 * In `AT(format)`, `format` looks like any other name. But if AT hands it to offsetof, or pastes it
 * on to something, it must stay as it is even where we have a function called `format`. */
#include "one_file/generator/amalgam.h"

enum { LAST_PARAMETER = 63 };

typedef struct CDefinition {
    CName *macro;
    CPhrase parameters, body;
} CDefinition;

static CParameterSet parameter_at(unsigned position) {
    return (CParameterSet)1 << MIN(position, LAST_PARAMETER);
}

/* Empty if the token is no parameter. __VA_ARGS__ stands for all from its position on. */
static CParameterSet parameters_named(const CDefinition *definition, const CToken *token) {
    unsigned position = 0;
    for (CToken *at = definition->parameters.start; at < definition->parameters.end; at++) {
        if (c_token_is(at, ","))
            position++;
        else if (c_token_is(at, "...") && c_token_is(token, "__VA_ARGS__"))
            return ~(parameter_at(position) - 1);
        else if (token->word != NO_ATOM && at->word == token->word)
            return parameter_at(position);
    }
    return 0;
}

static void mark_arguments(const CName *macro, CPhrase arguments) {
    unsigned position = 0;
    for (CToken *at = arguments.start; at < arguments.end; at = c_token_after(at, arguments)) {
        if (c_token_is(at, ","))
            position++;
        if (macro->verbatim & parameter_at(position))
            at->is_verbatim = true;
        if (macro->quoted & parameter_at(position))
            at->is_quoted = true;
    }
}

static void mark_macro_calls(const Amalgam *amalgam, CPhrase phrase) {
    const CName offset_of = {.verbatim = parameter_at(1)};
    for (CToken *at = phrase.start; at < phrase.end; at++) {
        const CName *macro = c_token_is(at, "offsetof") ? &offset_of : c_macro_named(amalgam, at);
        if (macro && c_token_is(at + 1, "("))
            mark_arguments(macro, (CPhrase){at + 2, c_token_after(at + 1, phrase) - 1});
    }
}

static void mark_pasted_words(Amalgam *amalgam, CFile *file, const CDefinition *definition) {
    for (CToken *at = definition->body.start; at < definition->body.end; at++) {
        bool is_continued = c_token_is(at + 1, "##");
        bool is_continuation = c_token_is(at - 1, "##");
        if (is_continuation || (is_continued && parameters_named(definition, at)))
            at->is_verbatim = true;
        else if (is_continued && text_ends_with(at->text, TEXT("_")))
            declare_c_name(amalgam, file, at->word, C_NAME_STEM);
    }
}

/* A parameter passes its role on to the arguments. Its own name means nothing outside. */
static void note_parameter_roles(const CDefinition *definition) {
    for (CToken *at = definition->body.start; at < definition->body.end; at++) {
        CParameterSet parameters = parameters_named(definition, at);
        if (!parameters)
            continue;
        if (at->is_verbatim)
            definition->macro->verbatim |= parameters;
        if (c_token_is(at - 1, "#") || at->is_quoted)
            definition->macro->quoted |= parameters;
        at->is_verbatim = true;
        at->is_quoted = false;
    }
    for (CToken *at = definition->parameters.start; at < definition->parameters.end; at++)
        at->is_verbatim = true;
}

/* In `{#name, name}` one word is both a string and a name, so it can have no prefix anywhere. */
static void keep_quoted_words(Amalgam *amalgam, CPhrase phrase) {
    for (const CToken *at = phrase.start; at < phrase.end; at++)
        if (at->is_quoted)
            amalgam->words[at->word].keeps_spelling = true;
}

static void read_definition(Amalgam *amalgam, CFile *file, const CTokens *directive) {
    CPhrase line = c_phrase_of(directive);
    CToken *name = line.start + 2;
    CToken *next = name + 1;
    CDefinition definition = {
        .macro = declare_c_name(amalgam, file, name->word, C_NAME_MACRO),
        .parameters = {next, next},
        .body = {next, line.end},
    };
    if (name->text.data[name->text.length] == '(') {
        definition.body.start = c_token_after(next, line);
        definition.parameters = (CPhrase){next + 1, definition.body.start - 1};
    }
    definition.macro->body = definition.body;
    mark_c_members(amalgam, definition.body);
    mark_macro_calls(amalgam, definition.body);
    mark_pasted_words(amalgam, file, &definition);
    note_parameter_roles(&definition);
    keep_quoted_words(amalgam, definition.body);
}

static const CTokens *last_system_include(const CFile *file) {
    const CTokens *last = file->directives.items;
    FOR_EACH (const CTokens, directive, &file->directives)
        if (c_directive_is(directive, "include") && !includes_our_file(directive))
            last = directive;
    return last;
}

/* In a folder of base/host, some macros are in the system's terms, and keep their spelling. They
 * come before one of its headers, as WIN32_LEAN_AND_MEAN does, or under an #if, to make up for what
 * some version of it lacks. */
void find_c_macros(Amalgam *amalgam, CFile *file) {
    const CTokens *last_include = last_system_include(file);
    int depth = is_c_source(file) ? 0 : -1; /* a header's guard does not count */
    FOR_EACH (const CTokens, directive, &file->directives) {
        if (text_starts_with(directive->items[1].text, TEXT("if")))
            depth++;
        else if (c_directive_is(directive, "endif"))
            depth--;
        bool is_for_system = is_for_some_hosts(file) && (directive < last_include || depth > 0);
        if (c_directive_is(directive, "define") && !is_for_system)
            read_definition(amalgam, file, directive);
    }
    mark_macro_calls(amalgam, c_phrase_of(&file->code));
    keep_quoted_words(amalgam, c_phrase_of(&file->code));
}
