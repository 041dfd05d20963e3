/* The expansion of single-line macros, and the value of what results. */
#ifndef PREPROC_EXPAND_H
#define PREPROC_EXPAND_H

#include "preproc/list.h"

/* Expands and pastes until nothing changes. A line with nothing to expand is returned as it is. */
Tokens expand(Preproc *pp, Tokens line);

/* The same, followed by finish_line where that has work to do. */
Tokens expand_fully(Preproc *pp, Tokens line);

/* Evaluates the expression at `at`, in a line that has been expanded fully. Returns the token after
 * it, or NULL after an error. */
const Token *evaluate_at(Preproc *pp, const Token *at, int64_t *number);

/* Expands a line and evaluates all of it. Returns false after an error. */
bool evaluate_line(Preproc *pp, Tokens line, int64_t *number);

/* The arguments of a single-line macro or a function, between its parentheses. */
typedef struct Arguments {
    Tokens *items;
    size_t count;
} Arguments;

/* `open` is a left parenthesis. Returns the token after the right one, or NULL if there is none. */
const Token *split_arguments(Preproc *pp, const Token *open, Arguments *arguments);

/* Drops the braces that let an argument hold commas. */
Tokens without_braces(Tokens argument);

/* The arguments from `first` to the last, with the commas between them. */
Tokens arguments_from(Arguments arguments, size_t first);

#endif
