/* The driver's state for one source: it joins a front end to a core, and writes what they make. */
#ifndef ASSEMBLE_ASSEMBLY_H
#define ASSEMBLE_ASSEMBLY_H

#include "nasm/nasm.h"

typedef struct Assembly {
    Job *job;
    const AsmAssembly *request;
    Unit *unit;
    Files files;
    Nasm *nasm;
    LineDetail line_detail;
    bool is_for_a_program; /* the object is linked or run, and never written */

    /* These are made anew if the source must be read from scratch. */
    const Target *target;
    Core *core;
    Object *object;

    NasmPass last_pass;
    PassOutcome outcome;
    bool saw_origin; /* see AsmAssembly.flat_path */
    Frames *frames;  /* once they are analysed */
    Findings findings;
} Assembly;

/* passes.c */

/* `line_detail` is the least that is wanted: the request may need more. Only what links or
 * runs the object asks for any. */
Assembly *assembly_new(Job *job, const AsmAssembly *request, LineDetail line_detail);

/* Returns whether the object is whole. The messages are still held. */
bool make_object(Assembly *assembly);

/* flat.c: places the object's sections, and gives the image. */
Pieces make_flat_binary(const Assembly *assembly);

/* dependencies.c: a rule for Make or Ninja that names every file read so far. */
Span dependency_rule(const Assembly *assembly);

#endif
