/* Flat binaries: memory's image, with no headers and nothing left for a linker to do. */
#ifndef OBJECT_FLAT_H
#define OBJECT_FLAT_H

#include "object/object.h"

typedef struct FlatSection {
    SectionId id;
    Placement rules; /* the source's, with the defaults that were used filled in */
    uint64_t load_address, run_address;
} FlatSection;

typedef struct FlatImage {
    const Object *object;
    uint64_t origin;
    FlatSection *sections; /* by SectionId */
    SectionId *order;      /* as in the file, and then the sections that take no room in it */
} FlatImage;

bool flat_can_relocate(RelocationKind kind, unsigned width);

/* Gives each section its addresses, or abandons the job with an error. */
FlatImage flat_place(Job *job, const Object *object);

/* The file, with every relocation applied. An undefined symbol is an error, unless it is
 * section.NAME.start or section.NAME.vstart. */
Pieces flat_write(Job *job, const FlatImage *image);

typedef enum FlatMapPart {
    FLAT_MAP_ORIGIN = 1 << 0,
    FLAT_MAP_SUMMARY = 1 << 1,
    FLAT_MAP_SECTIONS = 1 << 2,
    FLAT_MAP_SYMBOLS = 1 << 3,
} FlatMapPart;

/* The text of a map file, in NASM's layout. `parts` is a set of FlatMapPart. */
Text flat_map(Job *job, const FlatImage *image, unsigned parts, const char *output_path);

#endif
