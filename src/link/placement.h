/* Where a link has put everything, for whoever is to run the program. */
#ifndef LINK_PLACEMENT_H
#define LINK_PLACEMENT_H

#include "link/linker.h"

/* Once the image is written. */
PlacedProgram describe_placement(const Linker *linker);

#endif
