#include "base/vector.h"

enum { FIRST_CAPACITY = 8 };

void *vector_grow(Job *job, void *items, size_t item_size, size_t count, size_t extra,
                  size_t *capacity) {
    if (extra > PTRDIFF_MAX / item_size - count)
        job_abandon(job, ASM_OUT_OF_MEMORY);
    size_t doubled = MAX(*capacity * 2, FIRST_CAPACITY);
    size_t wanted = MAX(count + extra, doubled);
    items = job_resize(job, items, wanted * item_size);
    *capacity = wanted;
    return items;
}
