/* The inputs that are sources rather than objects. */
#ifndef LINK_SOURCES_H
#define LINK_SOURCES_H

#include "link/linker.h"

/* Assembles them all at once. If the link's format is only a guess, they may change it. */
void assemble_sources(Linker *linker, bool format_is_guess);

/* For messages. */
AsmNames source_paths(Linker *linker);

/* Adds the next source's object to the link. */
void load_source(Linker *linker, const char *path);

#endif
