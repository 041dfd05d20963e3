/* The linker as the rest of the library sees it. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "asm/link.h"
#include "object/placed.h"

/* Returns an object for each source, or NULL in place of one whose errors it has reported. If
 * the format is only a guess, the sources may change it. Given `flat`, it may fill that in and
 * make the format ASM_FORMAT_BIN. */
typedef Object **SourceAssembler(Job *job, const AsmLink *link, const AsmInput *sources,
                                 size_t count, AsmFormat *format, bool is_guess,
                                 PlacedProgram *flat);

void link_program(Job *job, const AsmLink *options, SourceAssembler *assemble);

/* Makes the program in memory, where it lasts as long as the job. A flat binary needs no link. */
PlacedProgram link_to_run(Job *job, const AsmLink *options, SourceAssembler *assemble);

#endif
