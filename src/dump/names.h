/* Names from a file, made fit for a source. */
#ifndef DUMP_NAMES_H
#define DUMP_NAMES_H

#include "base/escape.h"
#include "object/object.h"

/* How much of the text, from its start, a source would read as one name. */
size_t name_length(Text text);

/* Whether a label of this name needs a $ before it. */
bool is_reserved_name(Text name);

/* With a space before it; empty for the default. */
const char *visibility_word(SymbolVisibility visibility);

#endif
