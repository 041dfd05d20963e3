/* The text that -E writes: the lines that the assembler would be given, with blank lines and %line
 * directives between them so that each keeps its number. */
#include "nasm/literal.h"
#include "nasm/preproc/state.h"

enum { LONGEST_SKIP_BY_BLANK_LINES = 8 };

/* Where a reader of the text would think that a line came from. */
typedef struct LineNumbering {
    Text file;
    uint32_t line;
    uint32_t step; /* from one line to the next: 0 among the lines of one macro call */
} LineNumbering;

static void put_line_directive(Job *job, Bytes *text, LineNumbering next) {
    bytes_append_format(job, text, "%%line %u+%u ", next.line - next.step, next.step);
    bool needs_quotes = strcspn(next.file.data, " \t\n;\"'`%\\") < next.file.length;
    if (needs_quotes)
        append_string_literal(job, text, next.file);
    else
        bytes_append_text(job, text, next.file);
    VECTOR_PUSH(job, text, '\n');
}

/* Returns the numbering of the line that is to follow. */
static LineNumbering move_to(Unit *unit, Bytes *text, LineNumbering last, Place place) {
    const Sources *sources = &unit->sources;
    LineNumbering next = {
        .file = sources_view(sources, place)->name,
        .line = sources_shown_line(sources, place),
        .step = 1,
    };
    bool is_same_file = next.file.data == last.file.data;
    uint32_t distance = next.line - last.line;
    if (is_same_file && distance == 0)
        next.step = 0;
    if (!is_same_file || next.step != last.step || distance > LONGEST_SKIP_BY_BLANK_LINES) {
        put_line_directive(unit->job, text, next);
        return next;
    }
    for (uint32_t skipped = 1; skipped < distance; skipped++)
        VECTOR_PUSH(unit->job, text, '\n');
    return next;
}

Span preprocessed_text(Preproc *pp) {
    Unit *unit = pp->unit;
    Bytes text = {0};
    LineNumbering numbering = {0};
    Tokens line;
    while (preproc_next(pp, &line)) {
        numbering = move_to(unit, &text, numbering, preproc_origin(pp));
        tokens_spell(&unit->atoms, line, &text);
        VECTOR_PUSH(unit->job, &text, '\n');
        check_limit(unit, LIMIT_SECTION_SIZE, text.count);
    }
    return bytes_span(&text);
}
