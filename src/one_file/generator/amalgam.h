/* The generator of asm.c, which is the whole program as one C file.
 *
 * Joining the files is the easy part. Two files may each have a static function of the same name,
 * and a name of ours may be one of <windows.h>'s too. So each name that we declare at file scope
 * gets a prefix, in every file that sees it: one prefix for what headers declare, and one for each
 * source file. The system's headers and our files then cannot disagree. Functions are also made
 * static, so that the compiler knows all their callers, which saves 3% of the instructions run.
 *
 *     tokens.c         cuts a file into tokens
 *     macros.c         finds its macros, and the words that they must be given as they are
 *     declarations.c   finds its other names, and the members of structures
 *     scope.c          says which declaration a word means, and so which prefix it takes
 *     files.c          reads the files, and puts each after those that it includes
 *     write.c          writes them out
 *
 * Nothing is preprocessed, since the result is for any system. So a name that only a macro declares
 * is not seen, and keeps its spelling. */
#ifndef ONE_FILE_GENERATOR_AMALGAM_H
#define ONE_FILE_GENERATOR_AMALGAM_H

#include "base/atom.h"
#include "base/bytes.h"

typedef struct CToken {
    Text text;
    Atom word;        /* NO_ATOM unless it is an identifier or a keyword */
    bool is_verbatim; /* it is a member, say, and so not the file-scope name that it looks like */
    bool is_quoted;   /* a macro turns it into a string */
    bool has_prefix;  /* once it is written */
    Atom prototype;   /* the function that a header declares from this token on, or NO_ATOM */
} CToken;

typedef VECTOR(CToken) CTokens;

/* A run of tokens. The one at `end` may be looked at, and is never a word. */
typedef struct CPhrase {
    CToken *start, *end;
} CPhrase;

typedef enum CNameKind {
    C_NAME_DEFINED, /* a type, or a static function or object */
    C_NAME_ENUMERATOR,
    C_NAME_MENTIONED, /* a prototype, an `extern` or a bare tag, which may be the system's */
    C_NAME_MACRO,
    C_NAME_STEM, /* what a macro pastes on to, such as the WARN_ of WARN_##name */
} CNameKind;

/* A bit for each parameter of a macro. */
typedef uint64_t CParameterSet;

typedef struct CName {
    Atom word;
    CNameKind kind;
    Text prefix;
    /* For a macro: */
    CPhrase body;
    CParameterSet verbatim; /* the parameters that it pastes, or uses as members */
    CParameterSet quoted;   /* those that it turns into strings */
} CName;

typedef struct CFile CFile;
typedef VECTOR(CFile *) CFiles;

struct CFile {
    Text name; /* as an #include would spell it */
    Text text;
    Text prefix;
    Text condition;             /* for a file in a folder of base/host: where it is compiled */
    CTokens code;               /* all but the directives */
    VECTOR(CTokens) directives; /* each starts with its # */
    CFiles headers;             /* all that it includes, even by way of others */
    VECTOR(CName *) names;
    bool is_placed;
};

/* What is known of a spelling, in the whole program and in the file at hand. */
typedef struct CWord {
    bool is_defined;           /* by some file of ours */
    bool keeps_spelling;       /* since a macro makes a string of it */
    bool is_taken;             /* by compilers, unless they are told to keep to C11 */
    const CName *meaning;      /* in the file at hand */
    const CFile *reached_from; /* the last file whose macros were found to lead to it */
} CWord;

typedef struct Amalgam {
    Job *job;
    Atoms atoms;
    CFiles files;
    CWord *words;                /* by atom */
    VECTOR(const CName *) scope; /* what the file at hand sees */
    VECTOR(const CName *) stems; /* those of them that are stems */
} Amalgam;

static inline bool is_c_source(const CFile *file) {
    return text_ends_with(file->name, TEXT(".c"));
}

static inline bool is_for_some_hosts(const CFile *file) {
    return file->condition.length > 0;
}

/* tokens.c */
void cut_into_c_tokens(Amalgam *amalgam, CFile *file);
CPhrase c_phrase_of(const CTokens *tokens);
bool c_token_is(const CToken *token, const char *spelling);
Text c_string_contents(const CToken *string);
bool c_directive_is(const CTokens *directive, const char *name);
/* The token after this one, or after the bracket that closes it. */
CToken *c_token_after(CToken *token, CPhrase phrase);

/* macros.c */
void find_c_macros(Amalgam *amalgam, CFile *file);

/* declarations.c */
void find_c_declarations(Amalgam *amalgam, CFile *file);
void mark_c_members(const Amalgam *amalgam, CPhrase phrase);

/* scope.c */
void start_c_scopes(Amalgam *amalgam);
void enter_c_file(Amalgam *amalgam, const CFile *file);
CName *declare_c_name(Amalgam *amalgam, CFile *file, Atom word, CNameKind kind);
/* NULL unless the token names a macro of ours. */
const CName *c_macro_named(const Amalgam *amalgam, const CToken *token);
void settle_c_stems(Amalgam *amalgam, const CFile *file);
Text c_prefix_of(const Amalgam *amalgam, const CToken *token);

/* files.c */
Text read_c_text(Job *job, const char *path);
void read_c_files(Amalgam *amalgam, const char *list_path, const char *systems_path);
bool includes_our_file(const CTokens *directive);

/* write.c */
void write_c_file(Amalgam *amalgam, CFile *file, Bytes *output);

#endif
