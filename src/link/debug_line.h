/* Source lines for error messages, from an object's DWARF line tables. */
#ifndef LINK_DEBUG_LINE_H
#define LINK_DEBUG_LINE_H

#include "object/object.h"

/* Fills in `object->lines` from .debug_line, versions 2 to 5. What cannot be understood is passed
 * over, since the lines only adorn the message about some other error. */
void read_source_lines(Job *job, Object *object);

#endif
