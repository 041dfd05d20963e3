/* Garbage collection of sections: --gc-sections. */
#ifndef LINK_COLLECT_H
#define LINK_COLLECT_H

#include "link/linker.h"

/* If `chunk` is live then so is the one that defines `symbol`. */
void add_dependency(Linker *linker, Chunk *chunk, LinkSymbol *symbol);

/* Leaves CHUNK_UNREACHED on the loaded sections that cannot be reached from a root. */
void collect_garbage(Linker *linker);

#endif
