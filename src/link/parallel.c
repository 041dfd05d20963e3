#include "link/parallel.h"

#include "base/team.h"

/* Each thread must have this much of the image to be worth starting. */
enum { BYTES_PER_THREAD = 4 << 20 };

typedef struct LinkTasks {
    const Linker *linker;
    LinkTask *task;
    void *argument;
} LinkTasks;

static void run_in_own_job(Job *job, size_t index, void *argument) {
    const LinkTasks *tasks = argument;
    Linker linker = *tasks->linker;
    linker.job = job;
    linker.scratch = (Relocations){0};
    tasks->task(&linker, index, tasks->argument);
}

static size_t useful_thread_count(const Linker *linker, uint64_t image_size) {
    return (size_t)MIN(image_size / BYTES_PER_THREAD, linker->job->host.threads);
}

bool is_worth_threads(const Linker *linker, uint64_t image_size) {
    return useful_thread_count(linker, image_size) > 1;
}

void run_tasks(Linker *linker, LinkTask *task, size_t count, void *argument) {
    if (!is_worth_threads(linker, linker->image_size)) {
        for (size_t index = 0; index < count; index++)
            task(linker, index, argument);
        return;
    }
    LinkTasks tasks = {linker, task, argument};
    size_t threads = useful_thread_count(linker, linker->image_size);
    team_run(linker->job, count, threads, MEMORY_RELEASED, run_in_own_job, &tasks);
}
