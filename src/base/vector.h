/* A growing array of any type. All zeros is an empty vector. Growing moves the items, so hold an
 * index, not a pointer, across a push. The macros may evaluate `vector` more than once. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include "base/job.h"

#include <stdlib.h>

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Returns `items` moved to a block with room for `count + extra`, and updates `capacity`. */
void *vector_grow(Job *job, void *items, size_t item_size, size_t count, size_t extra,
                  size_t *capacity);

/* Makes room for `extra` more items. */
#define VECTOR_RESERVE(job, vector, extra)                                                         \
    do {                                                                                           \
        if (UNLIKELY((vector)->capacity - (vector)->count < (size_t)(extra)))                      \
            (vector)->items = vector_grow(job, (vector)->items, sizeof *(vector)->items,           \
                                          (vector)->count, extra, &(vector)->capacity);            \
    } while (0)

/* The last argument is the item, which may be a compound literal. It must not use the vector. */
#define VECTOR_PUSH(job, vector, ...)                                                              \
    do {                                                                                           \
        VECTOR_RESERVE(job, vector, 1);                                                            \
        (vector)->items[(vector)->count++] = (__VA_ARGS__);                                        \
    } while (0)

#define VECTOR_APPEND(job, vector, source, number)                                                 \
    do {                                                                                           \
        size_t appended_ = (number);                                                               \
        VECTOR_RESERVE(job, vector, appended_);                                                    \
        if (appended_ > 0)                                                                         \
            memcpy((vector)->items + (vector)->count, source,                                      \
                   appended_ * sizeof *(vector)->items);                                           \
        (vector)->count += appended_;                                                              \
    } while (0)

/* Adds zeroed items until there are at least `wanted`. */
#define VECTOR_EXTEND_TO(job, vector, wanted)                                                      \
    do {                                                                                           \
        if ((vector)->count < (size_t)(wanted)) {                                                  \
            size_t added_ = (size_t)(wanted) - (vector)->count;                                    \
            VECTOR_RESERVE(job, vector, added_);                                                   \
            memset((vector)->items + (vector)->count, 0, added_ * sizeof *(vector)->items);        \
            (vector)->count += added_;                                                             \
        }                                                                                          \
    } while (0)

/* For a vector that was copied by assignment: gives it items of its own, with no room to spare. */
#define VECTOR_DETACH(job, vector)                                                                 \
    do {                                                                                           \
        size_t size_ = (vector)->count * sizeof *(vector)->items;                                  \
        (vector)->items = size_ > 0 ? job_copy(job, (vector)->items, size_) : NULL;                \
        (vector)->capacity = (vector)->count;                                                      \
    } while (0)

#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])

/* Points `item` at each element in turn. The vector must not grow meanwhile. */
#define FOR_EACH(Type, item, vector)                                                               \
    for (Type *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)

#endif
