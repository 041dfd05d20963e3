/* Reads the names that directives define and remove. */
#ifndef PREPROC_DEFINE_H
#define PREPROC_DEFINE_H

#include "preproc/single.h"

/* Takes a macro's name off the front of `operands`. Returns NO_ATOM after an error. */
Atom take_macro_name(Preproc *pp, Tokens *operands);

void define_number(Preproc *pp, Atom name, bool any_case, int64_t number);

#endif
