/* What the program needs of its standard streams beyond stdio. */
#ifndef BASE_HOST_TERMINAL_H
#define BASE_HOST_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* If the stream leads to a screen, has that show UTF-8 rightly. is_terminal does so too. */
void terminal_prepare(FILE *stream);

/* Whether it shows text to a person, and understands the escape sequences for colour. */
bool is_terminal(FILE *stream);

/* Whether standard output and standard error lead to the same place. */
bool standard_streams_are_joined(void);

/* Writes to standard error without stdio, which is not safe in a signal handler. */
void write_error_from_handler(const char *text);

#endif
