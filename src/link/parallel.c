/* A job belongs to one thread, so each worker has a job of its own and its own copy of the Linker.
 * Workers say nothing: if one meets trouble, all the tasks are run again in order on the caller's
 * thread. So neither the output nor the messages depend on how many threads there are. */
#include "link/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Each thread must have this much of the image to be worth starting. */
enum { BYTES_PER_THREAD = 4 << 20, MOST_THREADS = 16 };

typedef struct Team {
    const Linker *linker;
    Task *task;
    size_t count;
    void *argument;
    atomic_size_t next;
    atomic_bool has_failed;
} Team;

static void take_tasks(Job *job, void *argument) {
    Team *team = argument;
    Linker linker = *team->linker;
    linker.job = job;
    linker.scratch = (Relocations){0};
    for (size_t index; job->error_count == 0 && (index = team->next++) < team->count;)
        team->task(&linker, index, team->argument);
}

static void *work(void *argument) {
    Team *team = argument;
    if (job_run(NULL, take_tasks, team) != ASM_OK)
        team->has_failed = true;
    return NULL;
}

static size_t count_threads(uint64_t image_size, size_t task_count) {
    size_t most = MIN(MIN(image_size / BYTES_PER_THREAD, task_count), MOST_THREADS);
    cpu_set_t processors;
    if (most < 2 || sched_getaffinity(0, sizeof processors, &processors) != 0)
        return 1;
    return MIN(most, (size_t)CPU_COUNT(&processors));
}

static bool run_team(Team *team, size_t thread_count) {
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < thread_count && pthread_create(&threads[started], NULL, work, team) == 0)
        started++;
    work(team);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return !team->has_failed;
}

void run_tasks(Linker *linker, Task *task, size_t count, void *argument) {
    size_t thread_count = count_threads(linker->image_size, count);
    if (thread_count > 1 &&
        run_team(&(Team){linker, task, count, argument, 0, false}, thread_count))
        return;
    for (size_t index = 0; index < count; index++)
        task(linker, index, argument);
}

typedef struct HeadStart {
    pthread_t thread;
    bool is_running;
    uint8_t *bytes;
    size_t size;
} HeadStart;

static void *clear_ahead(void *argument) {
    const HeadStart *start = argument;
    return memset(start->bytes, 0, start->size);
}

static void wait_for_head_start(void *argument) {
    HeadStart *start = argument;
    if (start->is_running)
        pthread_join(start->thread, NULL);
    start->is_running = false;
}

void start_image(Linker *linker) {
    if (count_threads(linker->contents_size, 2) < 2)
        return;
    HeadStart *start = ARENA_NEW(&linker->job->arena, HeadStart);
    start->size = linker->contents_size;
    start->bytes = linker->image = job_resize(linker->job, NULL, start->size);
    job_defer(linker->job, wait_for_head_start, start);
    start->is_running = pthread_create(&start->thread, NULL, clear_ahead, start) == 0;
    linker->head_start = start->is_running ? start : NULL;
}

static void clear_slice(Linker *linker, size_t index, void *unused) {
    (void)unused;
    if (!linker->head_start || (index + 1) * TASK_SIZE > linker->head_start->size)
        memset(linker->image + index * TASK_SIZE, 0, slice_size(linker, index));
}

void finish_blank_image(Linker *linker) {
    if (linker->head_start)
        wait_for_head_start(linker->head_start);
    linker->image = job_resize(linker->job, linker->image, linker->image_size);
    run_tasks(linker, clear_slice, slice_count(linker), NULL);
}
