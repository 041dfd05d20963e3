/* A finished program, with what is known of its parts: each object that went into it, and the
 * address that each of their sections was given. */
#ifndef OBJECT_PLACED_H
#define OBJECT_PLACED_H

#include "object/object.h"

#define NOT_PLACED UINT64_MAX

typedef struct PlacedObject {
    Object *object;
    const uint64_t *addresses; /* by SectionId, or NOT_PLACED */
    bool is_source;            /* it was assembled for this program */
    bool is_from_library;
} PlacedObject;

typedef struct PlacedSection {
    Text name;
    uint64_t address, size;
} PlacedSection;

typedef enum FlatKind { FLAT_DOS_PROGRAM, FLAT_BOOT_SECTOR, FLAT_OTHER } FlatKind;

typedef struct PlacedProgram {
    AsmFormat format;
    Span image;
    VECTOR(PlacedSection) sections; /* those that are loaded */
    VECTOR(PlacedObject) objects;
    /* The symbols that no object has room for: common ones, and imports that have an address in the
     * program. Their values are addresses. */
    VECTOR(Symbol) other_symbols;
    VECTOR(FileId) binary_inputs; /* each object lists its own sources */

    /* Of a flat binary */
    FlatKind flat_kind;
    uint64_t origin; /* the address of its first byte */
} PlacedProgram;

#endif
