#include "link/script.h"

#include "base/diagnostic.h"

Script script_open(Job *job, const char *path, Span contents) {
    Text text = {(const char *)contents.data, contents.size};
    return (Script){.job = job, .path = path, .rest = text, .line = 1};
}

void script_fail(const Script *script, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text message = text_format_list(&script->job->arena, format, arguments);
    va_end(arguments);
    diagnose(script->job,
             &(AsmDiagnostic){ASM_ERROR, message.data, .file = script->path, .line = script->line});
    job_abandon(script->job, ASM_FAILED);
}

static Text take(Script *script, size_t length) {
    Text taken = {script->rest.data, length};
    for (size_t i = 0; i < length; i++)
        if (taken.data[i] == '\n')
            script->line++;
    script->rest = text_from(script->rest, length);
    return taken;
}

/* The length of the rest up to the end of the first `closer` after `start`, or 0. */
static size_t length_through(const Script *script, size_t start, Text closer) {
    Text after = text_from(script->rest, start);
    const char *found = text_find(after, closer);
    return found ? (size_t)(found - script->rest.data) + closer.length : 0;
}

static Text take_enclosed(Script *script, Text opener, Text closer) {
    size_t length = length_through(script, opener.length, closer);
    if (length == 0)
        script_fail(script, "this %s is never closed", opener.data);
    return take(script, length);
}

static void skip_line(Script *script) {
    size_t length = length_through(script, 0, TEXT("\n"));
    take(script, length > 0 ? length : script->rest.length);
}

static bool is_space_or_control(char c) {
    return (unsigned char)c <= ' ';
}

static void skip_blanks_and_comments(Script *script) {
    while (script->rest.length > 0) {
        if (is_space_or_control(script->rest.data[0]))
            take(script, 1);
        else if (text_starts_with(script->rest, TEXT("/*")))
            take_enclosed(script, TEXT("/*"), TEXT("*/"));
        else if (script->rest.data[0] == '#')
            skip_line(script);
        else
            break;
    }
}

bool script_is_punctuation(char c) {
    return c != '\0' && strchr("(){},;:", c);
}

/* The colon in -l:FILE does not end the name. */
static size_t name_length(Text text) {
    Text exact_library = TEXT("-l:");
    size_t length = text_starts_with(text, exact_library) ? exact_library.length : 0;
    while (length < text.length && !is_space_or_control(text.data[length]) &&
           !script_is_punctuation(text.data[length]))
        length++;
    return length;
}

Text script_next(Script *script) {
    skip_blanks_and_comments(script);
    Text rest = script->rest;
    if (rest.length == 0)
        return rest;
    if (rest.data[0] == '"')
        return take_enclosed(script, TEXT("\""), TEXT("\""));
    if (script_is_punctuation(rest.data[0]))
        return take(script, 1);
    return take(script, name_length(rest));
}

bool script_accept(Script *script, Text word) {
    Script ahead = *script;
    Text next = script_next(&ahead);
    if (!text_equal(next, word))
        return false;
    *script = ahead;
    return true;
}

void script_expect(Script *script, Text word) {
    if (!script_accept(script, word))
        script_fail(script, "expected '%s'", word.data);
}

Text script_unquote(Text word) {
    if (!text_starts_with(word, TEXT("\"")))
        return word;
    return (Text){word.data + 1, word.length - 2};
}
