/* Sharing the last steps of a large link among the processors. */
#ifndef LINK_PARALLEL_H
#define LINK_PARALLEL_H

#include "link/linker.h"

/* About how many bytes of the image make one task. */
enum { TASK_SIZE = 1 << 20 };

/* A task may write only to its own part of the image or of `argument`. */
typedef void Task(Linker *linker, size_t index, void *argument);

/* Runs the task for each index below `count`, in any order. */
void run_tasks(Linker *linker, Task *task, size_t count, void *argument);

/* Once the chunks are gathered, most of the image's size is known. If that is large, this has
 * another thread clear so much while the link is planned, since first touching memory is slow. */
void start_image(Linker *linker);

/* Makes Linker.image, all zeros, once its size is settled. */
void finish_blank_image(Linker *linker);

/* The image cut into pieces of TASK_SIZE. */
static inline size_t slice_count(const Linker *linker) {
    return (linker->image_size + TASK_SIZE - 1) / TASK_SIZE;
}

static inline size_t slice_size(const Linker *linker, size_t index) {
    return MIN(linker->image_size - index * TASK_SIZE, TASK_SIZE);
}

#endif
