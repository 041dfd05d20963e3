#include "cli/report.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A long line is shown from a little before the fault. */
enum { WIDEST_EXCERPT = 160, CONTEXT_BEFORE_FAULT = 60 };

/* A note with no place of its own hangs under the excerpt before it. */
#define NOTE_MARGIN "      = "

static const struct {
    const char *name, *colour;
} severities[] = {
    [ASM_NOTE] = {"note", "\033[1;36m"},
    [ASM_WARNING] = {"warning", "\033[1;35m"},
    [ASM_ERROR] = {"error", "\033[1;31m"},
};

typedef struct Palette {
    const char *bold, *severity, *caret, *plain;
} Palette;

bool wants_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && isatty(fileno(stream));
}

static Palette choose_palette(FILE *stream, AsmSeverity severity) {
    if (!wants_colour(stream))
        return (Palette){"", "", "", ""};
    return (Palette){"\033[1m", severities[severity].colour, "\033[1;32m", "\033[0m"};
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The length of the well-formed UTF-8 character at the start of `bytes`, or 0. */
static size_t character_length(const char *bytes, size_t available) {
    const unsigned char *text = (const unsigned char *)bytes;
    size_t length = *text < 0x80 ? 1 : *text < 0xc2 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    if (length > available || *text > 0xf4 || (*text == 0xe0 && text[1] < 0xa0) ||
        (*text == 0xed && text[1] > 0x9f) || (*text == 0xf0 && text[1] < 0x90) ||
        (*text == 0xf4 && text[1] > 0x8f))
        return 0;
    for (size_t i = 1; i < length; i++)
        if (!continues_character(bytes[i]))
            return 0;
    return length;
}

static bool is_control(const unsigned char *text) {
    return (*text < ' ' && *text != '\t') || *text == 0x7f || (*text == 0xc2 && text[1] < 0xa0);
}

/* Control characters from a source must not reach the terminal, nor bytes that are not text. */
static void print_safely(FILE *stream, const char *text, size_t length) {
    for (size_t at = 0, size; at < length; at += size ? size : 1) {
        size = character_length(text + at, length - at);
        if (size == 0 || is_control((const unsigned char *)text + at))
            fputc('?', stream);
        else
            fwrite(text + at, 1, size, stream);
    }
}

/* Prints `mark` under each character, but a tab under a tab. */
static void print_under(FILE *stream, const char *text, size_t length, char mark) {
    for (size_t at = 0, size; at < length; at += size ? size : 1) {
        size = character_length(text + at, length - at);
        fputc(text[at] == '\t' ? '\t' : mark, stream);
    }
}

static void print_excerpt(FILE *stream, const AsmDiagnostic *diagnostic, const Palette *palette) {
    const char *text = diagnostic->source;
    size_t fault = diagnostic->column ? diagnostic->column - 1 : 0;
    size_t start = 0;
    size_t end = diagnostic->source_length;
    if (end > WIDEST_EXCERPT && fault > CONTEXT_BEFORE_FAULT && fault <= end)
        start = fault - CONTEXT_BEFORE_FAULT;
    if (end - start > WIDEST_EXCERPT)
        end = start + WIDEST_EXCERPT;
    int margin = fprintf(stream, "%5.0u ", (unsigned)diagnostic->line);
    fputs("| ", stream);
    print_safely(stream, text + start, end - start);
    fputc('\n', stream);
    if (diagnostic->column == 0 || fault > end)
        return;
    fprintf(stream, "%*s| %s", margin, "", palette->caret);
    print_under(stream, text + start, fault - start, ' ');
    fputc('^', stream);
    size_t stop = fault + diagnostic->width < end ? fault + diagnostic->width : end;
    for (fault++; fault < stop && continues_character(text[fault]);)
        fault++;
    if (fault < stop)
        print_under(stream, text + fault, stop - fault, '~');
    fprintf(stream, "%s\n", palette->plain);
}

static void print_place(FILE *stream, ReportStyle style, const AsmDiagnostic *diagnostic) {
    const char *file = diagnostic->file ? diagnostic->file : "asm";
    print_safely(stream, file, strlen(file));
    if (diagnostic->line && style == STYLE_VISUAL_C)
        fprintf(stream, "(%u) ", (unsigned)diagnostic->line);
    else if (diagnostic->line)
        fprintf(stream, ":%u", (unsigned)diagnostic->line);
    if (diagnostic->line && diagnostic->column && style == STYLE_GNU)
        fprintf(stream, ":%u", (unsigned)diagnostic->column);
    fputs(": ", stream);
}

/* The later lines of a message are indented, so that none can pass for a message itself. */
static void print_message(FILE *stream, const char *text) {
    for (;; text++) {
        size_t length = strcspn(text, "\n");
        print_safely(stream, text, length);
        if (!*(text += length))
            return;
        fprintf(stream, "\n%*s", (int)strlen(NOTE_MARGIN "note: "), "");
    }
}

static void print_for_people(FILE *stream, ReportStyle style, const AsmDiagnostic *diagnostic) {
    Palette palette = choose_palette(stream, diagnostic->severity);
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

static void print_json_member(FILE *stream, const char *name, const char *value) {
    if (!value)
        return;
    fprintf(stream, ",\"%s\":\"", name);
    for (const unsigned char *at = (const unsigned char *)value; *at;) {
        size_t length = character_length((const char *)at, SIZE_MAX);
        if (length == 0 || *at < ' ' || *at == '"' || *at == '\\')
            fprintf(stream, "\\u%04x", *at++);
        else
            at += fwrite(at, 1, length, stream) ? length : 1;
    }
    fputc('"', stream);
}

static void print_json(FILE *stream, const AsmDiagnostic *diagnostic) {
    fprintf(stream, "{\"severity\":\"%s\"", severities[diagnostic->severity].name);
    print_json_member(stream, "message", diagnostic->message);
    print_json_member(stream, "warning", diagnostic->warning);
    print_json_member(stream, "file", diagnostic->file);
    if (diagnostic->line)
        fprintf(stream, ",\"line\":%u", (unsigned)diagnostic->line);
    if (diagnostic->line && diagnostic->column)
        fprintf(stream, ",\"column\":%u,\"width\":%u", (unsigned)diagnostic->column,
                (unsigned)diagnostic->width);
    fputs("}\n", stream);
}

static void print_diagnostic(void *user, const AsmDiagnostic *diagnostic) {
    const Reporter *reporter = user;
    FILE *stream = reporter->stream ? reporter->stream : stderr;
    if (reporter->style == STYLE_JSON)
        print_json(stream, diagnostic);
    else
        print_for_people(stream, reporter->style, diagnostic);
    fflush(stream);
}

static bool set_style(const OptionUse *use) {
    static const struct {
        const char *name;
        ReportStyle style;
    } styles[] = {{"gnu", STYLE_GNU},       {"gcc", STYLE_GNU},     {"vc", STYLE_VISUAL_C},
                  {"msvc", STYLE_VISUAL_C}, {"ms", STYLE_VISUAL_C}, {"json", STYLE_JSON}};
    for (size_t i = 0; i < sizeof styles / sizeof styles[0]; i++)
        if (strcasecmp(use->value, styles[i].name) == 0) {
            ((Reporter *)use->target)->style = styles[i].style;
            return true;
        }
    return usage_error("unknown message style '%s'; the styles are gnu, vc and json", use->value);
}

OptionTable reporter_option_table(Reporter *reporter) {
    static const Option rows[] = {
        {"-X", OPTION_VALUE, set_style, 0, 0},
        {"--diagnostics", OPTION_VALUE, set_style, 0, 0},
    };
    return (OptionTable)OPTION_TABLE(rows, reporter);
}

AsmHost reporter_host(Reporter *reporter) {
    return (AsmHost){.user = reporter, .report = print_diagnostic};
}

int reporter_finish(Reporter *reporter, AsmStatus status) {
    if (status == ASM_OUT_OF_MEMORY)
        print_diagnostic(reporter,
                         &(AsmDiagnostic){.severity = ASM_ERROR, .message = "out of memory"});
    return status == ASM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
