/* As much of a source as it takes to warn of a line of its code or data once its Assembly is gone:
 * the text of those lines and of the macro calls and includes that led to them, and which warnings
 * were on. */
#ifndef ASSEMBLE_EXCERPT_H
#define ASSEMBLE_EXCERPT_H

#include "assemble/assembly.h"

typedef struct Excerpt {
    Sources sources;          /* with all other lines made blank */
    VECTOR(Text) macro_names; /* by CallSiteId */
    VECTOR(WarningState) warning_states;
    uint64_t error_limit;
    const LineOrigin *origins; /* one for each line of the object */
} Excerpt;

/* The result points at nothing of the assembly's. */
Excerpt excerpt_of(const Assembly *assembly);

/* A unit in which the `where` of each line means what it did. */
Unit *excerpt_unit(Job *job, const Excerpt *excerpt);

/* Adds one line to a unit, which may be another source's, and returns its place there. */
Place excerpt_quote(Excerpt *excerpt, Place place, Unit *unit);

#endif
