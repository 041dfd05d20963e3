/* The assembler as the rest of the library sees it. */
#ifndef ASSEMBLE_ASSEMBLE_H
#define ASSEMBLE_ASSEMBLE_H

#include "asm/link.h"
#include "object/placed.h"

/* Does all that `request` asks, and writes its outputs unless there is an error. */
void assemble(Job *job, const AsmAssembly *request);

/* Assembles the sources of a link and checks them as one program. Returns an object for each, with
 * its lines, or NULL in place of one whose errors it has reported. If the format is only a guess,
 * 32-bit sources change it.
 *
 * A caller that can use a flat binary gives `flat`. If the only source is one, it goes there, and
 * the format becomes ASM_FORMAT_BIN. */
Object **assemble_for_link(Job *job, const AsmLink *link, const AsmInput *inputs, size_t count,
                           AsmFormat *format, bool is_guess, PlacedProgram *flat);

#endif
