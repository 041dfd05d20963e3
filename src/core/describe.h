/* What the other files of the core need for the types and sizes of symbols. */
#ifndef CORE_DESCRIBE_H
#define CORE_DESCRIBE_H

#include "core/state.h"

/* For a label that has just been defined. It counts if it names the place of the next byte. */
void note_label_if_here(Core *core, LabelId id);

/* Once the symbols are made. */
void describe_variables(Core *core);

#endif
