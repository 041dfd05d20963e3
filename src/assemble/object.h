/* The last step: with layout final, turns the assembler's records into an Object. */
#ifndef ASSEMBLE_OBJECT_H
#define ASSEMBLE_OBJECT_H

#include "assemble/state.h"

void build_object(Assembler *as);

/* The object's symbol for a label, added if it has none yet. NO_LABEL gives NO_SYMBOL. */
SymbolId symbol_for(Assembler *as, LabelId id);

#endif
