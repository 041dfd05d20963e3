/* The search for clues, as the rest of the core sees it. */
#ifndef CORE_SEEK_CLUES_H
#define CORE_SEEK_CLUES_H

#include "core/state.h"

/* These two are for while Core.is_seeking_clues. */
void seek_clues_in(Core *core, const Instruction *instruction);

/* For an instruction that does not encode. Returns whether it would in 32-bit mode, which is then a
 * clue and not an error. */
bool take_as_32_bit_clue(Core *core, const Instruction *instruction);

#endif
