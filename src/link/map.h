/* The map file: where everything went. */
#ifndef LINK_MAP_H
#define LINK_MAP_H

#include "link/linker.h"

void write_map(Linker *linker);

/* The named symbols in the output's sections: grouped by chunk, and by address within each. */
LinkSymbols placed_symbols(Linker *linker);

#endif
