/* Reading a word of a command, in which quotes may hold spaces together. */
#ifndef BASE_QUOTING_H
#define BASE_QUOTING_H

#include "base/bytes.h"

typedef enum Quoting {
    /* Either kind of quote groups, and a backslash escapes any character. */
    QUOTING_GNU,
    /* Only double quotes group. Backslashes are plain, unless a quote comes after them. */
    QUOTING_WINDOWS,
} Quoting;

/* Adds the word at `at` to `word`, and returns where it ends: at the NUL, or at one of `spaces`. */
const char *read_quoted_word(Job *job, Quoting quoting, const char *at, const char *spaces,
                             Bytes *word);

#endif
