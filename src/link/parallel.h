/* Sharing the last steps of a large link among the processors. The threads are a team's (see
 * base/team.h); this decides how many are worth starting, and gives each a Linker of its own. */
#ifndef LINK_PARALLEL_H
#define LINK_PARALLEL_H

#include "link/linker.h"

/* About how many bytes of the image make one task. */
enum { TASK_SIZE = 1 << 20 };

/* A task may write only to its own part of the image or of `argument`. */
typedef void LinkTask(Linker *linker, size_t index, void *argument);

bool is_worth_threads(const Linker *linker, uint64_t image_size);

/* Runs the task for each index below `count`, in any order. */
void run_tasks(Linker *linker, LinkTask *task, size_t count, void *argument);

/* The image cut into pieces of TASK_SIZE. */
static inline size_t slice_count(const Linker *linker) {
    return ((size_t)linker->image_size + TASK_SIZE - 1) / TASK_SIZE;
}

static inline size_t slice_size(const Linker *linker, size_t index) {
    return MIN((size_t)linker->image_size - index * TASK_SIZE, TASK_SIZE);
}

#endif
