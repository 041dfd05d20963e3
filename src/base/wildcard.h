/* The patterns of a Unix shell: `*`, `?`, `[a-z]`, `[!a-z]` and `[[:digit:]]`. A backslash makes
 * the next character plain. */
#ifndef BASE_WILDCARD_H
#define BASE_WILDCARD_H

#include <stdbool.h>

typedef enum WildcardCase { WILDCARD_EXACT_CASE, WILDCARD_ANY_CASE } WildcardCase;

/* `name` need not be a path: a wildcard matches a slash too. */
bool wildcard_matches(const char *pattern, const char *name, WildcardCase letter_case);

#endif
