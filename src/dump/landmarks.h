/* The places that have names: a binary's symbols, its import slots, and what its code branches to.
 */
#ifndef DUMP_LANDMARKS_H
#define DUMP_LANDMARKS_H

#include "dump/binary.h"

/* Of several landmarks at one place, the one that is earliest here is preferred. */
typedef enum LandmarkKind {
    LANDMARK_SYMBOL,
    LANDMARK_SLOT,
    LANDMARK_THUNK, /* a jump through a slot */
    LANDMARK_ENTRY,
    /* The rest are guesses, which may come from data that was taken for code. */
    LANDMARK_CALLED,
    LANDMARK_JUMPED_TO,
} LandmarkKind;

typedef struct Landmark {
    Spot spot;
    Text name;
    const Symbol *symbol; /* or NULL */
    const Slot *slot;     /* or NULL */
    LandmarkKind kind;
} Landmark;

/* Those of the symbols and slots. They point into the binary, whose symbols must not move. */
void gather_landmarks(Binary *binary);

/* Reads all the code, and adds the targets of its branches. */
void discover_landmarks(Binary *binary);

/* The first at or after the spot, which may be in a later section or be the end of them all. */
const Landmark *landmark_from(const Binary *binary, Spot spot);

/* The preferred one of the last that are at or before the spot in its section, or NULL. */
const Landmark *landmark_before(const Binary *binary, Spot spot);

/* NULL unless there is one just there. */
const Landmark *landmark_at(const Binary *binary, Spot spot);

/* Whether it marks a place within a function, such as a loop. */
bool is_inner(const Landmark *landmark);

static inline const Landmark *landmarks_end(const Binary *binary) {
    return binary->landmarks.items + binary->landmarks.count;
}

#endif
