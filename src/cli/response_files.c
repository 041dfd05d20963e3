#include "cli/response_files.h"

#include "base/file.h"
#include "cli/usage.h"

#include <ctype.h>
#include <errno.h>

enum { DEEPEST_RESPONSE_FILE = 16 };

/* A NUL follows the text. Here "-" is a file like any other. */
static bool read_response_text(Job *job, const char *path, Text *text) {
    File file;
    if (!file_read(job, strcmp(path, "-") == 0 ? "./-" : path, &file))
        return false;
    *text = span_text(file.contents);
    return true;
}

static void check_response_depth(Job *job, const char *path, unsigned depth) {
    if (depth == DEEPEST_RESPONSE_FILE)
        usage_error(job, "response file '%s' includes itself", path);
}

/* DOS ends a file with Ctrl-Z. */
static bool is_line_padding(char c) {
    enum { CONTROL_Z = 0x1a };
    return c == ' ' || c == '\t' || c == '\r' || c == CONTROL_Z;
}

static Text without_padding(Text line) {
    while (line.length > 0 && is_line_padding(line.data[0]))
        line = text_from(line, 1);
    while (line.length > 0 && is_line_padding(line.data[line.length - 1]))
        line.length--;
    return line;
}

Words read_nasm_response_file(Job *job, const char *path, unsigned depth) {
    check_response_depth(job, path, depth);
    Text rest;
    if (!read_response_text(job, path, &rest))
        usage_error(job, "cannot read '%s': %s", path, strerror(errno));
    Words words = {0};
    for (;;) {
        Text word = without_padding((Text){rest.data, strcspn(rest.data, "\n")});
        if (word.length > 0)
            words_add_text(job, &words, word);
        const char *line_end = memchr(rest.data, '\n', rest.length);
        if (!line_end)
            return words;
        rest = text_from(rest, (size_t)(line_end - rest.data) + 1);
    }
}

/* Adds the word at `at`, and returns where it ends. Quotes group, and a backslash escapes. */
static const char *read_ld_word(Job *job, const char *at, Bytes *word) {
    char quote = '\0';
    for (; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0') {
            at++;
            VECTOR_PUSH(job, word, (uint8_t)*at);
        } else if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else if (!quote && isspace((unsigned char)*at)) {
            break;
        } else {
            VECTOR_PUSH(job, word, (uint8_t)*at);
        }
    }
    return at;
}

static Words split_ld_words(Job *job, const char *at) {
    Words words = {0};
    Bytes word = {0};
    while (*at != '\0') {
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        word.count = 0;
        at = read_ld_word(job, at, &word);
        words_add_text(job, &words, bytes_text(&word));
    }
    return words;
}

static void expand_ld_word(Job *job, const char *word, unsigned depth, Words *expanded) {
    Text text;
    if (word[0] != '@' || !read_response_text(job, word + 1, &text)) {
        words_add(job, expanded, word);
        return;
    }
    check_response_depth(job, word + 1, depth);
    Words inner = split_ld_words(job, text.data);
    for (size_t i = 0; i < inner.count; i++)
        expand_ld_word(job, inner.items[i], depth + 1, expanded);
}

Words expand_ld_response_files(Job *job, Words words) {
    Words expanded = {0};
    for (size_t i = 0; i < words.count; i++)
        expand_ld_word(job, words.items[i], 0, &expanded);
    return expanded;
}
