/* The linker as the rest of the library sees it. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "asm/link.h"
#include "object/object.h"

/* Returns the object for a source, or NULL after reporting errors. */
typedef Object *Assembler(Job *job, const char *path, const AsmSourceOptions *options);

void link_program(Job *job, const AsmLink *options, Assembler *assemble);

#endif
