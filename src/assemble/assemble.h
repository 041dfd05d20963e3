/* The assembler as the rest of the library sees it. */
#ifndef ASSEMBLE_ASSEMBLE_H
#define ASSEMBLE_ASSEMBLE_H

#include "asm/link.h"
#include "object/object.h"

/* Does all that `request` asks, and writes its outputs unless there is an error. */
void assemble(Job *job, const AsmAssembly *request);

/* Assembles the sources of a link and checks them as one program. Returns an object for each, with
 * its lines, or NULL in place of one whose errors it has reported. If the format is only a guess,
 * 32-bit sources change it. */
Object **assemble_for_link(Job *job, const AsmLink *link, const AsmInput *inputs, size_t count,
                           AsmFormat *format, bool is_guess);

typedef enum FlatKind { FLAT_DOS_PROGRAM, FLAT_BOOT_SECTOR, FLAT_OTHER } FlatKind;

/* A program that is run as it was assembled, with no link. It lasts as long as the job. */
typedef struct FlatProgram {
    FlatKind kind;
    const Object *object; /* with its lines and symbols */
    Span image;
    uint64_t origin;                   /* that its labels count from: 0 if it has no `org` */
    const uint64_t *section_addresses; /* by SectionId: what each one's labels count from */
    const uint64_t *section_offsets;   /* by SectionId: where each starts, from the image's start */
} FlatProgram;

/* The same as assemble_for_link, but for a program's only source that is flat: one that turns out
 * so while the format is a guess, or one that is given ASM_FORMAT_BIN. That is no error here. It
 * fills in `flat`, and has NULL for its object. Otherwise `flat->object` is NULL. */
Object **assemble_for_running(Job *job, const AsmLink *link, const AsmInput *inputs, size_t count,
                              AsmFormat *format, bool is_guess, FlatProgram *flat);

#endif
