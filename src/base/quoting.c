#include "base/quoting.h"

static const char *read_gnu_word(Job *job, const char *at, const char *spaces, Bytes *word) {
    char quote = '\0';
    for (; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0') {
            at++;
            VECTOR_PUSH(job, word, (uint8_t)*at);
        } else if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else if (!quote && strchr(spaces, *at)) {
            break;
        } else {
            VECTOR_PUSH(job, word, (uint8_t)*at);
        }
    }
    return at;
}

/* Before a quote, each pair of backslashes stands for one, and an odd one makes the quote plain. */
static const char *read_backslashes(Job *job, const char *at, Bytes *word) {
    size_t count = strspn(at, "\\");
    bool precedes_quote = at[count] == '"';
    bytes_append_text(job, word, (Text){at, precedes_quote ? count / 2 : count});
    if (!precedes_quote || count % 2 == 0)
        return at + count;
    VECTOR_PUSH(job, word, '"');
    return at + count + 1;
}

static const char *read_windows_word(Job *job, const char *at, const char *spaces, Bytes *word) {
    bool is_quoted = false;
    while (*at != '\0' && (is_quoted || !strchr(spaces, *at))) {
        if (*at == '\\') {
            at = read_backslashes(job, at, word);
        } else if (is_quoted && at[0] == '"' && at[1] == '"') {
            VECTOR_PUSH(job, word, '"');
            at += 2;
        } else if (*at == '"') {
            is_quoted = !is_quoted;
            at++;
        } else {
            VECTOR_PUSH(job, word, (uint8_t)*at);
            at++;
        }
    }
    return at;
}

const char *read_quoted_word(Job *job, Quoting quoting, const char *at, const char *spaces,
                             Bytes *word) {
    if (quoting == QUOTING_WINDOWS)
        return read_windows_word(job, at, spaces, word);
    return read_gnu_word(job, at, spaces, word);
}
