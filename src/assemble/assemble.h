/* The assembler as the rest of the library sees it. */
#ifndef ASSEMBLE_ASSEMBLE_H
#define ASSEMBLE_ASSEMBLE_H

#include "asm/assemble.h"
#include "object/object.h"

/* Does all that `request` asks, and writes its outputs unless there is an error. */
void assemble(Job *job, const AsmAssembly *request);

/* Returns the object for the source at `path`, with its lines, or NULL after reporting errors. */
Object *assemble_file(Job *job, const char *path, const AsmSourceOptions *options);

/* By a name that -f takes. */
bool find_format(const char *name, AsmFormat *format);

#endif
