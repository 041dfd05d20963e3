/* The rule that tells a build tool which files an output was made from.
 *
 * One text must serve Make and Ninja, which share only a few escapes. A name that either would take
 * for another is refused: the tool would miss changes to the file, or never finish rebuilding. */
#include "assemble/overwrite.h"
#include "base/diagnostic.h"
#include "base/host/folders.h"
#include "base/host/path.h"

enum { RULE_WIDTH = 62 };

typedef enum NameRole { ROLE_TARGET, ROLE_FIRST_PREREQUISITE, ROLE_LATER_PREREQUISITE } NameRole;

static bool has_part(Text name, const char *part) {
    return text_find(name, text_of(part)) != NULL;
}

/* These say why a name cannot be read back, or return NULL if it can. */

static const char *why_ninja_misreads(Job *job, Text name) {
    static const char *const unreadable[] = {";", "|", "*",   "<",   ">",
                                             "^", "`", "\\#", "\\:", "\\$"};
    for (size_t i = 0; i < COUNT_OF(unreadable); i++) {
        if (has_part(name, unreadable[i]))
            return text_format(&job->arena, "Ninja cannot read '%s' in a name", unreadable[i]).data;
    }
    for (size_t i = 0; i < name.length; i++) {
        if ((uint8_t)name.data[i] < ' ' || name.data[i] == '\x7f')
            return "Ninja cannot read a tab or another control character in a name";
    }
    if (text_ends_with(name, TEXT("\\")) || text_ends_with(name, TEXT(":")))
        return "Ninja cannot read a name that ends in '\\' or ':'";
    return NULL;
}

/* After the first prerequisite, Make looks only for an operator such as = or += that stands next to
 * it. Anywhere, it drops a backslash before =. */
static bool reads_as_assignment(Text name, NameRole role) {
    static const char *const operators[] = {"=", "+=", "?=", "!="};
    if (role != ROLE_LATER_PREREQUISITE)
        return has_part(name, "=");
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (text_starts_with(name, text_of(operators[i])))
            return true;
    }
    return has_part(name, "\\=");
}

/* As .PHONY, .WAIT and .DELETE_ON_ERROR are. */
static bool looks_like_special_target(Text name) {
    if (name.length < strlen(".WAIT") || *name.data != '.')
        return false;
    for (size_t i = 1; i < name.length; i++) {
        if ((name.data[i] < 'A' || name.data[i] > 'Z') && name.data[i] != '_')
            return false;
    }
    return true;
}

/* Make takes a name with wildcards as it stands only if it matches no file. */
static bool matches_another_file(Job *job, Text name) {
    if (!has_part(name, "?") && !has_part(name, "["))
        return false;
    const char *pattern = text_copy(&job->arena, name).data;
    PathMatches matches = find_matching_paths(job, pattern);
    if (matches.count == 1)
        return strcmp(matches.items[0], pattern) != 0;
    return matches.count > 1;
}

static const char *why_make_misreads(Job *job, Text name, NameRole role) {
    while (text_starts_with(name, TEXT("./")))
        name = text_from(name, 2);
    if (role == ROLE_TARGET && has_part(name, "%"))
        return "Make reads '%' in a target as a pattern";
    if (reads_as_assignment(name, role))
        return "Make reads its '=' as an assignment";
    if (text_starts_with(name, TEXT("~")))
        return "Make reads '~' at the start of a name as a home folder";
    if (looks_like_special_target(name))
        return "Make keeps names of a dot and capitals for itself";
    if (text_ends_with(name, TEXT(")")))
        return "Make reads a name that ends in ')' as a member of an archive";
    if (text_ends_with(name, TEXT(" ")))
        return "Make drops a space at the end of a name";
    if (matches_another_file(job, name))
        return "Make reads '?' and '[' as wildcards, and they match another file";
    return NULL;
}

static bool is_make_directive(Text name) {
    static const char *const directives[] = {
        "define",  "else",     "endef",    "endif",    "export", "ifdef", "ifeq",
        "ifndef",  "ifneq",    "include",  "-include", "load",   "-load", "override",
        "private", "sinclude", "undefine", "unexport", "vpath",
    };
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (text_equal(name, text_of(directives[i])))
            return true;
    }
    return false;
}

static void put_backslashes(Job *job, Bytes *text, size_t count) {
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(job, text, '\\');
}

/* Backslashes are plain characters to Make, but for a run of them before one that it would read.
 * No escape keeps it from reading ; or |, so where those are let through, a wildcard stands in. */
static void put_for_make(Job *job, Bytes *text, Text name) {
    if (is_make_directive(name))
        bytes_append_text(job, text, TEXT("./"));
    /* Where there are drives, both tools know that the colon of one is plain. */
    size_t drive_length = path_drive_length(name.data);
    size_t backslashes = 0;
    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i];
        if (c == ' ' || c == '\t' || c == '#' || (c == ':' && i >= drive_length))
            put_backslashes(job, text, backslashes + 1);
        if (c == '$')
            VECTOR_PUSH(job, text, '$');
        VECTOR_PUSH(job, text, c == ';' || c == '|' ? '?' : (uint8_t)c);
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    put_backslashes(job, text, backslashes);
}

static void put_for_watcom(Job *job, Bytes *text, Text name) {
    Text quote = has_part(name, " ") || has_part(name, "\t") ? TEXT("\"") : TEXT("");
    bytes_append_text(job, text, quote);
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] == '$' || name.data[i] == '#')
            VECTOR_PUSH(job, text, '$');
        VECTOR_PUSH(job, text, (uint8_t)name.data[i]);
    }
    bytes_append_text(job, text, quote);
}

/* Before these characters, Make or Ninja would take a backslash for an escape. Where it is a
 * separator, a slash does as well. */
static Text with_safe_separators(Job *job, Text name) {
    char *safe = (char *)text_copy(&job->arena, name).data;
    for (size_t i = 1; i < name.length; i++) {
        if (is_path_separator(safe[i - 1]) && text_contains(TEXT("#$="), safe[i]))
            safe[i - 1] = '/';
    }
    return (Text){safe, name.length};
}

static Text prerequisite_name(const Assembly *assembly, const FoundFile *found) {
    return with_safe_separators(assembly->job, unit_text(assembly->unit, found->path));
}

/* A build that NASM accepts goes on, since its own tool may read the name well enough. */
static void check_name(const Assembly *assembly, Text name, NameRole role) {
    const AsmAssembly *request = assembly->request;
    if (has_part(name, "\n") || has_part(name, "\r"))
        report_fatal(assembly->job, request->path,
                     "a dependency file cannot name a path that holds a line break");
    if (request->dependencies.watcom_style)
        return;
    const char *reason = why_ninja_misreads(assembly->job, name);
    if (!reason)
        reason = why_make_misreads(assembly->job, name, role);
    if (reason)
        report(assembly->job, request->source.nasm_rules ? ASM_WARNING : ASM_ERROR, request->path,
               "a dependency file cannot name '%.*s': %s; rename it", TEXT_ARGS(name), reason);
}

static void put_name(const Assembly *assembly, Bytes *text, Text name) {
    if (assembly->request->dependencies.watcom_style)
        put_for_watcom(assembly->job, text, name);
    else
        put_for_make(assembly->job, text, name);
}

/* If only the rule is wanted, it is for the object that would be made. */
static const char *default_target(const Assembly *assembly) {
    bool is_alone = assembly->request->goal == ASM_GOAL_DEPENDENCIES;
    const char *path = is_alone ? assembly->request->output.path : main_output(assembly).path;
    return path ? path : "";
}

static void put_target(const Assembly *assembly, Bytes *text) {
    const AsmDependencies *options = &assembly->request->dependencies;
    Text target = text_of(options->target ? options->target : default_target(assembly));
    if (options->target && options->target_is_quoted) {
        bytes_append_text(assembly->job, text, target);
        return;
    }
    target = with_safe_separators(assembly->job, target);
    check_name(assembly, target, ROLE_TARGET);
    put_name(assembly, text, target);
}

static void put_prerequisites(const Assembly *assembly, Bytes *text) {
    Text continuation =
        assembly->request->dependencies.watcom_style ? TEXT(" &\n ") : TEXT(" \\\n ");
    size_t line_start = 0;
    for (size_t i = 0; i < assembly->files.dependencies.count; i++) {
        Text path = prerequisite_name(assembly, assembly->files.dependencies.items[i]);
        size_t column = text->count - line_start;
        if (column + path.length > RULE_WIDTH && column > 1) {
            bytes_append_text(assembly->job, text, continuation);
            line_start = text->count - 1;
        }
        VECTOR_PUSH(assembly->job, text, ' ');
        check_name(assembly, path, i == 0 ? ROLE_FIRST_PREREQUISITE : ROLE_LATER_PREREQUISITE);
        put_name(assembly, text, path);
    }
}

/* Without its empty rule a file is still followed, and Make only complains once it is deleted. */
static void put_empty_rule(const Assembly *assembly, Bytes *text, Text path) {
    bool is_watcom = assembly->request->dependencies.watcom_style;
    const char *reason = is_watcom ? NULL : why_make_misreads(assembly->job, path, ROLE_TARGET);
    if (reason) {
        report(assembly->job, ASM_WARNING, assembly->request->path,
               "-MP adds no rule for '%.*s': %s", TEXT_ARGS(path), reason);
        return;
    }
    put_name(assembly, text, path);
    bytes_append_text(assembly->job, text, is_watcom ? TEXT(" :\n\t%null\n\n") : TEXT(" :\n\n"));
}

Span dependency_rule(const Assembly *assembly) {
    Bytes text = {0};
    put_target(assembly, &text);
    bytes_append_text(assembly->job, &text, TEXT(" :"));
    put_prerequisites(assembly, &text);
    bytes_append_text(assembly->job, &text, TEXT("\n\n"));
    job_checkpoint(assembly->job);
    if (assembly->request->dependencies.phony_targets) {
        FOR_EACH (FoundFile *, found, &assembly->files.dependencies)
            put_empty_rule(assembly, &text, prerequisite_name(assembly, *found));
    }
    return bytes_span(&text);
}
