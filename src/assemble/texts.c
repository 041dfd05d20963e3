#include "assemble/texts.h"

#include "assemble/format.h"
#include "assemble/overwrite.h"
#include "syntax/literal.h"

enum { LONGEST_SKIP_BY_BLANK_LINES = 8, RULE_WIDTH = 62 };

/* Where a reader of the text so far would think that the last line came from. */
typedef struct Cursor {
    Text file;
    uint32_t line, step;
} Cursor;

static void put_line_directive(Assembler *as, Bytes *text, Cursor *cursor, Cursor wanted) {
    bytes_append_format(as->job, text, "%%line %u+%u ", wanted.line - wanted.step, wanted.step);
    bool is_plain = strcspn(wanted.file.data, " \t\n;\"'`%\\") == wanted.file.length;
    if (is_plain)
        bytes_append_text(as->job, text, wanted.file);
    else
        append_quoted(as->job, text, wanted.file);
    VECTOR_PUSH(as->job, text, '\n');
    *cursor = wanted;
}

static void move_cursor(Assembler *as, Bytes *text, Cursor *cursor) {
    Place place = preproc_origin(as->preproc);
    Cursor wanted = {sources_view(&as->unit->sources, place)->name,
                     sources_shown_line(&as->unit->sources, place), 1};
    uint32_t distance = wanted.line - cursor->line;
    if (wanted.file.data == cursor->file.data && distance == 0)
        wanted.step = 0;
    if (wanted.file.data != cursor->file.data || wanted.step != cursor->step ||
        distance > LONGEST_SKIP_BY_BLANK_LINES) {
        put_line_directive(as, text, cursor, wanted);
        return;
    }
    for (; distance > 1; distance--)
        VECTOR_PUSH(as->job, text, '\n');
    cursor->line = wanted.line;
}

Span preprocessed_text(Assembler *as) {
    Bytes text = {0};
    Cursor cursor = {0};
    for (Tokens line; preproc_next(as->preproc, &line);) {
        if (as->request->goal != ASM_GOAL_PREPROCESS)
            continue;
        move_cursor(as, &text, &cursor);
        tokens_spell(&as->unit->atoms, line, &text);
        VECTOR_PUSH(as->job, &text, '\n');
        check_limit(as->unit, LIMIT_SECTION_SIZE, text.count);
    }
    return bytes_span(&text);
}

/* Backslashes are plain characters to Make, but for a run of them before one that it would read.
 * No escape keeps it from reading ; or |, so a wildcard stands for those. */
static void put_for_make(Job *job, Bytes *text, Text name) {
    size_t backslashes = 0;
    for (size_t i = 0; i <= name.length; i++) {
        char c = (char)(i < name.length ? name.data[i] : '\0');
        bool is_special = c && strchr(" \t#:", c);
        for (; (is_special || !c) && backslashes > 0; backslashes--)
            VECTOR_PUSH(job, text, '\\');
        if (is_special || c == '$')
            VECTOR_PUSH(job, text, c == '$' ? '$' : '\\');
        if (c)
            VECTOR_PUSH(job, text, c == ';' || c == '|' ? '?' : (uint8_t)c);
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
}

static void put_for_watcom(Job *job, Bytes *text, Text name) {
    bool has_blank = memchr(name.data, ' ', name.length) || memchr(name.data, '\t', name.length);
    bytes_append(job, text, "\"", has_blank);
    for (size_t i = 0; i < name.length; i++) {
        bytes_append(job, text, "$", name.data[i] == '$' || name.data[i] == '#');
        bytes_append(job, text, name.data + i, 1);
    }
    bytes_append(job, text, "\"", has_blank);
}

static void put_name(Assembler *as, Bytes *text, Text name) {
    if (memchr(name.data, '\n', name.length) || memchr(name.data, '\r', name.length))
        fatal_at(as->unit, WHOLE_LINE,
                 "a dependency file cannot name a path that holds a line break");
    (as->request->dependencies.watcom_style ? put_for_watcom : put_for_make)(as->job, text, name);
}

Span dependency_rule(Assembler *as) {
    const AsmDependencies *options = &as->request->dependencies;
    Bytes text = {0};
    const char *name = options->target ? options->target : object_output(as).path;
    Text target = text_of(name ? name : "");
    if (options->target && options->target_is_quoted)
        bytes_append_text(as->job, &text, target);
    else
        put_name(as, &text, target);
    bytes_append_text(as->job, &text, TEXT(" :"));
    size_t line_start = 0;
    FOR_EACH (FoundFile *, found, &as->files.dependencies) {
        Text path = unit_text(as->unit, (*found)->path);
        if (text.count - line_start + path.length > RULE_WIDTH && text.count - line_start > 1) {
            bytes_append_text(as->job, &text,
                              options->watcom_style ? TEXT(" &\n ") : TEXT(" \\\n "));
            line_start = text.count - 1;
        }
        VECTOR_PUSH(as->job, &text, ' ');
        put_name(as, &text, path);
    }
    bytes_append_text(as->job, &text, TEXT("\n\n"));
    for (size_t i = 0; options->phony_targets && i < as->files.dependencies.count; i++) {
        put_name(as, &text, unit_text(as->unit, as->files.dependencies.items[i]->path));
        bytes_append_text(as->job, &text,
                          options->watcom_style ? TEXT(" :\n\t%null\n\n") : TEXT(" :\n\n"));
    }
    return bytes_span(&text);
}
