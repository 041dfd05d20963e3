#include "cli/print.h"

#include "base/escape.h"
#include "base/host/environment.h"
#include "base/host/terminal.h"
#include "base/unicode.h"

/* A long line is shown from a little before the fault. */
enum { WIDEST_EXCERPT = 160, CONTEXT_BEFORE_FAULT = 60 };

/* A note with no place of its own hangs under the excerpt before it. */
#define NOTE_MARGIN "      = "

#define ANSI_PLAIN "\033[0m"
#define ANSI_BOLD "\033[1m"
#define ANSI_RED "\033[1;31m"
#define ANSI_GREEN "\033[1;32m"
#define ANSI_MAGENTA "\033[1;35m"
#define ANSI_CYAN "\033[1;36m"

static const struct {
    const char *name, *colour;
} severities[] = {
    [ASM_NOTE] = {"note", ANSI_CYAN},
    [ASM_WARNING] = {"warning", ANSI_MAGENTA},
    [ASM_ERROR] = {"error", ANSI_RED},
};

typedef struct MessagePalette {
    const char *bold, *severity, *caret, *plain;
} MessagePalette;

bool wants_colour(FILE *stream) {
    if (!is_terminal(stream))
        return false;
    const char *no_colour = environment_variable("NO_COLOR");
    return !no_colour || no_colour[0] == '\0';
}

static MessagePalette choose_palette(FILE *stream, AsmSeverity severity) {
    if (!wants_colour(stream))
        return (MessagePalette){.bold = "", .severity = "", .caret = "", .plain = ""};
    return (MessagePalette){.bold = ANSI_BOLD,
                            .severity = severities[severity].colour,
                            .caret = ANSI_GREEN,
                            .plain = ANSI_PLAIN};
}

/* For people. */

static void print_safely(FILE *stream, Text text) {
    while (text.length > 0) {
        ShownCharacter character = take_shown_character(&text);
        if (is_safe_to_show(character) || character.code == '\t')
            fwrite(character.bytes.data, 1, character.bytes.length, stream);
        else
            fputc('?', stream);
    }
}

/* Prints `mark` under each character, but a tab under a tab. */
static void print_under(FILE *stream, Text text, char mark) {
    while (text.length > 0) {
        ShownCharacter character = take_shown_character(&text);
        fputc(character.code == '\t' ? '\t' : mark, stream);
    }
}

/* The caret stands for the first character at fault, and a tilde for each of the rest. */
static void print_underline(FILE *stream, Text excerpt, size_t fault, size_t width) {
    print_under(stream, (Text){excerpt.data, fault}, ' ');
    fputc('^', stream);
    size_t end = MIN(fault + width, excerpt.length);
    size_t second = fault + 1;
    while (second < end && is_utf8_continuation(excerpt.data[second]))
        second++;
    if (second < end)
        print_under(stream, (Text){excerpt.data + second, end - second}, '~');
}

static void print_excerpt(FILE *stream, const AsmDiagnostic *diagnostic,
                          const MessagePalette *palette) {
    Text excerpt = {diagnostic->source, diagnostic->source_length};
    size_t fault = diagnostic->column > 0 ? diagnostic->column - 1 : 0;
    if (excerpt.length > WIDEST_EXCERPT && fault > CONTEXT_BEFORE_FAULT &&
        fault <= excerpt.length) {
        excerpt = text_from(excerpt, fault - CONTEXT_BEFORE_FAULT);
        fault = CONTEXT_BEFORE_FAULT;
    }
    excerpt.length = MIN(excerpt.length, WIDEST_EXCERPT);
    /* With a precision of 0, line 0 is left blank. */
    int margin = fprintf(stream, "%5.0u ", (unsigned)diagnostic->line);
    fputs("| ", stream);
    print_safely(stream, excerpt);
    fputc('\n', stream);
    if (diagnostic->column == 0 || fault > excerpt.length)
        return;
    fprintf(stream, "%*s| %s", margin, "", palette->caret);
    print_underline(stream, excerpt, fault, diagnostic->width);
    fprintf(stream, "%s\n", palette->plain);
}

static void print_place(FILE *stream, ReportStyle style, const AsmDiagnostic *diagnostic) {
    print_safely(stream, text_of(diagnostic->file ? diagnostic->file : "asm"));
    unsigned line = diagnostic->line;
    unsigned column = diagnostic->column;
    if (line == 0)
        fputs(": ", stream);
    else if (style == STYLE_VISUAL_C)
        fprintf(stream, "(%u) : ", line);
    else if (column == 0)
        fprintf(stream, ":%u: ", line);
    else
        fprintf(stream, ":%u:%u: ", line, column);
}

/* The later lines of a message are indented, so that none can pass for a message itself. */
static void print_message(FILE *stream, const char *text) {
    for (;;) {
        size_t length = strcspn(text, "\n");
        print_safely(stream, (Text){text, length});
        if (text[length] == '\0')
            return;
        fprintf(stream, "\n%*s", (int)strlen(NOTE_MARGIN "note: "), "");
        text += length + 1;
    }
}

static void print_for_people(FILE *stream, ReportStyle style, const AsmDiagnostic *diagnostic) {
    MessagePalette palette = choose_palette(stream, diagnostic->severity);
    fputs(palette.bold, stream);
    if (diagnostic->severity == ASM_NOTE && !diagnostic->file)
        fputs(NOTE_MARGIN, stream);
    else
        print_place(stream, style, diagnostic);
    fprintf(stream, "%s%s:%s ", palette.severity, severities[diagnostic->severity].name,
            palette.plain);
    print_message(stream, diagnostic->message);
    if (diagnostic->warning)
        fprintf(stream, " [-w+%s%s]", diagnostic->severity == ASM_ERROR ? "error=" : "",
                diagnostic->warning);
    fputc('\n', stream);
    if (diagnostic->source)
        print_excerpt(stream, diagnostic, &palette);
}

/* For editors. */

static void print_json_member(FILE *stream, const char *name, const char *value) {
    if (!value)
        return;
    fprintf(stream, ",\"%s\":\"", name);
    Text rest = text_of(value);
    while (rest.length > 0) {
        ShownCharacter character = take_shown_character(&rest);
        if (needs_json_escape(character))
            fprintf(stream, "\\u%04x", (unsigned)character.code);
        else
            fwrite(character.bytes.data, 1, character.bytes.length, stream);
    }
    fputc('"', stream);
}

static void print_json(FILE *stream, const AsmDiagnostic *diagnostic) {
    terminal_prepare(stream);
    fprintf(stream, "{\"severity\":\"%s\"", severities[diagnostic->severity].name);
    print_json_member(stream, "message", diagnostic->message);
    print_json_member(stream, "warning", diagnostic->warning);
    print_json_member(stream, "file", diagnostic->file);
    if (diagnostic->line > 0)
        fprintf(stream, ",\"line\":%u", (unsigned)diagnostic->line);
    if (diagnostic->line > 0 && diagnostic->column > 0)
        fprintf(stream, ",\"column\":%u,\"width\":%u", (unsigned)diagnostic->column,
                (unsigned)diagnostic->width);
    fputs("}\n", stream);
}

void print_diagnostic(FILE *stream, ReportStyle style, const AsmDiagnostic *diagnostic) {
    if (style == STYLE_JSON)
        print_json(stream, diagnostic);
    else
        print_for_people(stream, style, diagnostic);
}
