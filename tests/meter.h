/* An allocator for AsmHost that records the most bytes that the library has held at one time. */
#ifndef TESTS_METER_H
#define TESTS_METER_H

#include "asm/common.h"

#include <stdlib.h>

typedef struct Meter {
    size_t held, peak;
} Meter;

/* Goes before each block. */
typedef struct Header {
    _Alignas(max_align_t) size_t size;
} Header;

static inline void *metered_allocate(void *user, void *block, size_t size) {
    Meter *meter = user;
    Header *header = block ? (Header *)block - 1 : NULL;
    meter->held -= header ? header->size : 0;
    if (size == 0) {
        free(header);
        return NULL;
    }
    Header *resized = realloc(header, sizeof *header + size);
    if (!resized)
        abort();
    resized->size = size;
    meter->held += size;
    if (meter->held > meter->peak)
        meter->peak = meter->held;
    return resized + 1;
}

#endif
