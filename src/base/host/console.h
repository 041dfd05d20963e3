/* The standard streams as a keyboard and a screen: a byte at a time, with no buffer in between.
 * There is one terminal, so this affects the whole process. */
#ifndef BASE_HOST_CONSOLE_H
#define BASE_HOST_CONSOLE_H

#include "base/bytes.h"

#include <stdio.h>

/* These change the terminal until console_restore, or until a signal ends or suspends the process.
 * The first has standard input give each key at once, without echoing it. */
void console_begin_keys(void);
void console_hide_cursor(bool hides);

void console_restore(void);

typedef enum ConsoleInput {
    CONSOLE_BYTE,
    CONSOLE_NOTHING_YET,
    CONSOLE_ENDED,
    CONSOLE_INTERRUPTED, /* see interrupts.h */
} ConsoleInput;

/* Waits no longer than it is told to for a byte of standard input. */
ConsoleInput console_read(unsigned milliseconds, uint8_t *byte);

/* Drops what has been typed at a terminal and not yet read. */
void console_discard_keys(void);

/* If it fails, errno says why. It gives up with EINTR if Ctrl-C comes while it has to wait. */
bool console_write(FILE *stream, Span bytes);

/* The rows of the terminal on standard output, or 0 if that is not known. */
unsigned console_height(void);

#endif
