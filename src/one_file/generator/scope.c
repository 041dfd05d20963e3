/* Which declaration a word means in a file, and so which prefix it takes there.
 *
 * A file sees the names of the headers that it includes, and then its own. Any other word is left
 * alone: so `link` is the system's in one file, though another has a static function of that name.
 */
#include "one_file/generator/amalgam.h"

/* What all headers' names start with. */
#define SHARED_PREFIX "asm__"

/* Ordinary names in C11, but macros or keywords to a compiler that is given no options. */
static const char taken_words[][10] = {"asm",     "constexpr", "i386", "linux",
                                       "nullptr", "typeof",    "unix"};

void start_c_scopes(Amalgam *amalgam) {
    Arena *arena = &amalgam->job->arena;
    amalgam->words = ARENA_ARRAY(arena, CWord, amalgam->atoms.entries.count);
    for (size_t i = 0; i < COUNT_OF(taken_words); i++)
        amalgam->words[atom_find(&amalgam->atoms, text_of(taken_words[i]))].is_taken = true;

    unsigned source_count = 0;
    FOR_EACH (CFile *, file, &amalgam->files) {
        if (is_c_source(*file))
            (*file)->prefix = text_format(arena, "asm%u__", ++source_count);
        else
            (*file)->prefix = TEXT(SHARED_PREFIX);
    }
}

/* The first declaration counts: a source's function is the one that its header declared. */
static void bring_into_scope(Amalgam *amalgam, const CName *name) {
    CWord *word = &amalgam->words[name->word];
    if (word->meaning)
        return;
    word->meaning = name;
    VECTOR_PUSH(amalgam->job, &amalgam->scope, name);
    if (name->kind == C_NAME_STEM)
        VECTOR_PUSH(amalgam->job, &amalgam->stems, name);
}

static void bring_names_of(Amalgam *amalgam, const CFile *file) {
    FOR_EACH (CName *, name, &file->names)
        bring_into_scope(amalgam, *name);
}

void enter_c_file(Amalgam *amalgam, const CFile *file) {
    FOR_EACH (const CName *, name, &amalgam->scope)
        amalgam->words[(*name)->word].meaning = NULL;
    amalgam->scope.count = 0;
    amalgam->stems.count = 0;
    FOR_EACH (CFile *, header, &file->headers)
        bring_names_of(amalgam, *header);
    bring_names_of(amalgam, file);
}

CName *declare_c_name(Amalgam *amalgam, CFile *file, Atom word, CNameKind kind) {
    CName *name = ARENA_NEW(&amalgam->job->arena, CName);
    *name = (CName){.word = word, .kind = kind, .prefix = file->prefix};
    /* What a source shares with no header, such as `main`, is shared with the system. */
    if (kind == C_NAME_MENTIONED && is_c_source(file))
        return name;
    if (kind == C_NAME_DEFINED)
        amalgam->words[word].is_defined = true;
    VECTOR_PUSH(amalgam->job, &file->names, name);
    bring_into_scope(amalgam, name);
    return name;
}

const CName *c_macro_named(const Amalgam *amalgam, const CToken *token) {
    const CName *name = amalgam->words[token->word].meaning;
    return name && name->kind == C_NAME_MACRO ? name : NULL;
}

static bool is_ours(const Amalgam *amalgam, const CName *name) {
    return name->kind != C_NAME_MENTIONED || amalgam->words[name->word].is_defined;
}

/* Pasting must give the new spelling, so a stem takes the prefix of the names that it begins. If it
 * begins none, it makes the system's names, or names that are not seen. */
static Text prefix_of_stem(const Amalgam *amalgam, const CName *stem) {
    Text start = atom_text(&amalgam->atoms, stem->word);
    FOR_EACH (const CName *, name, &amalgam->scope) {
        bool is_begun = text_starts_with(atom_text(&amalgam->atoms, (*name)->word), start);
        if (is_begun && (*name)->kind != C_NAME_STEM && is_ours(amalgam, *name))
            return (*name)->prefix;
    }
    return TEXT("");
}

void settle_c_stems(Amalgam *amalgam, const CFile *file) {
    FOR_EACH (CName *, name, &file->names)
        if ((*name)->kind == C_NAME_STEM)
            (*name)->prefix = prefix_of_stem(amalgam, *name);
}

Text c_prefix_of(const Amalgam *amalgam, const CToken *token) {
    if (token->word == NO_ATOM)
        return TEXT("");
    const CWord *word = &amalgam->words[token->word];
    if (word->is_taken)
        return TEXT(SHARED_PREFIX);
    if (token->is_verbatim || word->keeps_spelling)
        return TEXT("");
    const CName *name = word->meaning;
    /* An enumerator cannot be called, so this is a macro of the system's. */
    if (name && name->kind == C_NAME_ENUMERATOR && c_token_is(token + 1, "("))
        return TEXT("");
    if (name && name->kind != C_NAME_STEM)
        return is_ours(amalgam, name) ? name->prefix : TEXT("");
    FOR_EACH (const CName *, stem, &amalgam->stems)
        if (text_starts_with(token->text, atom_text(&amalgam->atoms, (*stem)->word)))
            return (*stem)->prefix;
    return TEXT("");
}
