/* Works out a source's format when nobody has chosen one, from the clues that the core finds. */
#ifndef ASSEMBLE_GUESS_H
#define ASSEMBLE_GUESS_H

#include "assemble/assembly.h"

/* What the clues are weighed against. */
typedef struct GuessSetting {
    bool is_shared_library;
    bool lacks_32_bit_libc;
} GuessSetting;

/* `link` is NULL for a source that is only checked. */
GuessSetting guess_setting(const AsmLink *link, ClueSet clues);

/* Whether the clues of one source may yet make a program 32-bit. */
bool may_be_32_bit(ClueSet clues);

/* The surest clue that makes a program 32-bit, given those of all its sources; or CLUE_COUNT. */
Clue clue_to_32_bits(ClueSet clues, GuessSetting setting);

/* A line that gave a clue, as messages name it. */
typedef struct ClueLine {
    const char *file;
    uint32_t line;
} ClueLine;

ClueLine line_of_clue(const Assembly *assembly, Clue clue);

/* Says why the format has become `narrow`, unless the source says `bits 32` itself. */
void note_32_bit_guess(Job *job, const Target *narrow, Clue clue, ClueLine line);

/* After the first reading of a source that has no `org`: is it a DOS program or a boot sector? */
bool looks_flat(ClueSet clues);

/* After the first reading of a source that has `org` or looks flat. */
FlatKind flat_kind_of(const Assembly *assembly);

/* Says what such a source is, and what to type. */
COLD void report_flat_program(const Assembly *assembly, AsmSeverity severity);

#endif
