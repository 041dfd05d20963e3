/* The text files that stand for libraries, such as glibc's libc.so, and the words that they and
 * version scripts are made of. */
#ifndef LINK_SCRIPT_H
#define LINK_SCRIPT_H

#include "link/backend.h"

typedef struct Script {
    Job *job;
    const char *path;
    Text rest;
    uint32_t line;
} Script;

Script script_open(Job *job, const char *path, Span contents);

/* A name, a string with its quotes, or one of ( ) { } , ; : and empty at the end. */
Text script_next(Script *script);

/* Takes the next word if it is `word`. */
bool script_accept(Script *script, Text word);
void script_expect(Script *script, Text word);
Text script_unquote(Text word);

_Noreturn void script_fail(const Script *script, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether the contents are a text file whose OUTPUT_FORMAT names a format. */
bool script_names_format(Span contents, AsmFormat *format);

/* Loads the files that the script names. */
void load_script(Linker *linker, const InputFile *file);

#endif
