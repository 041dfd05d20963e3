/* The map file: where everything went. */
#ifndef LINK_MAP_H
#define LINK_MAP_H

#include "link/linker.h"

void write_map(Linker *linker);

#endif
