/* Writes a file as it stands, but with its names' prefixes and without its includes of our own. */
#include "one_file/generator/amalgam.h"

typedef struct CCopier {
    Amalgam *amalgam;
    Bytes *output;
    const char *copied; /* how far the file's text has been */
} CCopier;

static void copy_up_to(CCopier *copier, const char *end) {
    Text text = {copier->copied, (size_t)(end - copier->copied)};
    bytes_append_text(copier->amalgam->job, copier->output, text);
    copier->copied = end;
}

static void copy_prefix_of(CCopier *copier, CToken *token) {
    copy_up_to(copier, token->text.data);
    if (copier->amalgam->words[token->prototype].is_defined)
        bytes_append_text(copier->amalgam->job, copier->output, TEXT("static "));
    Text prefix = c_prefix_of(copier->amalgam, token);
    bytes_append_text(copier->amalgam->job, copier->output, prefix);
    token->has_prefix = prefix.length > 0;
}

/* The only name of ours that a pragma can hold is the one in `push_macro("NAME")` or its pair. */
static void copy_pragma(CCopier *copier, CPhrase line) {
    CToken *verb = line.start + 2;
    if (!text_ends_with(verb->text, TEXT("_macro")) || verb + 2 >= line.end)
        return;
    CToken name = {.text = c_string_contents(verb + 2)};
    name.word = atom_find(&copier->amalgam->atoms, name.text);
    if (c_macro_named(copier->amalgam, &name))
        copy_prefix_of(copier, &name);
}

static void copy_directive(CCopier *copier, const CTokens *directive) {
    CPhrase line = c_phrase_of(directive);
    if (includes_our_file(directive)) {
        copy_up_to(copier, line.start->text.data);
        copier->copied = line.end->text.data + strspn(line.end->text.data, "\n");
    } else if (c_directive_is(directive, "pragma")) {
        copy_pragma(copier, line);
    } else if (!c_directive_is(directive, "include")) {
        for (CToken *token = line.start + 2; token < line.end; token++)
            copy_prefix_of(copier, token);
    }
}

static void copy_c_text(CCopier *copier, CFile *file) {
    size_t next = 0;
    FOR_EACH (CToken, token, &file->code) {
        for (; next < file->directives.count; next++) {
            const CTokens *directive = &file->directives.items[next];
            if (directive->items[0].text.data > token->text.data)
                break;
            copy_directive(copier, directive);
        }
        copy_prefix_of(copier, token);
    }
}

typedef VECTOR(const CToken *) CUses;

static void add_use_once(Job *job, CUses *uses, const CToken *use) {
    FOR_EACH (const CToken *, known, uses)
        if ((*known)->word == use->word)
            return;
    VECTOR_PUSH(job, uses, use);
}

/* A header's macro may use a name that the header does not see, and leave it to be declared where
 * the macro is used. It was written with no prefix, so a #define has to lead it to the right one.
 */
static void find_late_names(Amalgam *amalgam, const CFile *file, const CToken *use, CUses *late) {
    const CName *macro = c_macro_named(amalgam, use);
    if (!macro || amalgam->words[use->word].reached_from == file)
        return;
    amalgam->words[use->word].reached_from = file;
    for (const CToken *at = macro->body.start; at < macro->body.end; at++) {
        if (!at->has_prefix && c_prefix_of(amalgam, at).length > 0)
            add_use_once(amalgam->job, late, at);
        find_late_names(amalgam, file, at, late);
    }
}

void write_c_file(Amalgam *amalgam, CFile *file, Bytes *output) {
    Job *job = amalgam->job;
    Bytes text = {0};
    copy_c_text(&(CCopier){amalgam, &text, file->text.data}, file);
    CUses late = {0};
    FOR_EACH (const CToken, token, &file->code)
        find_late_names(amalgam, file, token, &late);

    bytes_append_format(job, output, "\n/* ======== %.*s ======== */\n", TEXT_ARGS(file->name));
    if (is_for_some_hosts(file))
        bytes_append_format(job, output, "#if %.*s\n", TEXT_ARGS(file->condition));
    FOR_EACH (const CToken *, use, &late) {
        Text prefix = c_prefix_of(amalgam, *use);
        bytes_append_format(job, output, "#define %.*s %.*s%.*s\n", TEXT_ARGS((*use)->text),
                            TEXT_ARGS(prefix), TEXT_ARGS((*use)->text));
    }
    bytes_append_text(job, output, bytes_text(&text));
    bytes_append_text(job, output, TEXT("\n"));
    FOR_EACH (const CToken *, use, &late)
        bytes_append_format(job, output, "#undef %.*s\n", TEXT_ARGS((*use)->text));
    if (is_for_some_hosts(file))
        bytes_append_text(job, output, TEXT("#endif\n"));
}
