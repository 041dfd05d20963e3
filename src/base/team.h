/* Work shared among threads. A job belongs to one thread, so each task runs in a job of its own.
 * Its messages wait until every earlier task has ended: nothing that the host sees depends on how
 * many threads there are. */
#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include "base/job.h"

/* `job` is the task's own. */
typedef void TeamTask(Job *job, size_t index, void *argument);

typedef enum TaskMemory { MEMORY_RELEASED, MEMORY_KEPT } TaskMemory;

/* Runs the task for each index below `count`, on as many threads as the host allows but no more
 * than `most_threads`. A task's failure counts as an error of `job`. With MEMORY_KEPT, what a task
 * that ran to its end allocated lasts as long as `job`. */
void team_run(Job *job, size_t count, size_t most_threads, TaskMemory memory, TeamTask *task,
              void *argument);

#endif
