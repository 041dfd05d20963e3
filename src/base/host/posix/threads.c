/* Threads and monitors from pthreads. */
#include "base/host/threads.h"

#include <pthread.h>

/* Of these functions, FreeBSD's C library lacks only this one. asm.c is to build with no options,
 * so it works on one thread unless it is given -pthread. */
#if defined(__FreeBSD__) && defined(ASM_ONE_FILE)
#pragma weak pthread_create
#define CAN_START_THREADS (&pthread_create != NULL)
#else
#define CAN_START_THREADS true
#endif

/* Some C libraries give a thread far less stack than the limits on nesting assume. */
enum { THREAD_STACK_SIZE = 8 << 20 };

struct ThreadGroup {
    ThreadWork *work;
    void *argument;
    pthread_t *threads;
    size_t running;
};

static void *run_thread(void *argument) {
    const ThreadGroup *group = argument;
    group->work(group->argument);
    return NULL;
}

static void release_threads(void *group) {
    threads_wait(group);
}

ThreadGroup *threads_start(Job *job, size_t count, ThreadWork *work, void *argument) {
    if (count == 0 || !CAN_START_THREADS)
        return NULL;
    ThreadGroup *group = ARENA_NEW(&job->arena, ThreadGroup);
    group->work = work;
    group->argument = argument;
    group->threads = ARENA_ARRAY(&job->arena, pthread_t, count);
    job_defer(job, release_threads, group);

    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return NULL;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    while (group->running < count) {
        if (pthread_create(&group->threads[group->running], &attributes, run_thread, group) != 0)
            break;
        group->running++;
    }
    pthread_attr_destroy(&attributes);
    return group->running > 0 ? group : NULL;
}

void threads_wait(ThreadGroup *group) {
    if (!group)
        return;
    for (size_t i = 0; i < group->running; i++)
        pthread_join(group->threads[i], NULL);
    group->running = 0;
}

struct Monitor {
    pthread_mutex_t lock;
    pthread_cond_t change;
};

static void release_monitor(void *resource) {
    Monitor *monitor = resource;
    pthread_cond_destroy(&monitor->change);
    pthread_mutex_destroy(&monitor->lock);
}

Monitor *monitor_new(Job *job) {
    Monitor *monitor = ARENA_NEW(&job->arena, Monitor);
    *monitor = (Monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    job_defer(job, release_monitor, monitor);
    return monitor;
}

void monitor_lock(Monitor *monitor) {
    pthread_mutex_lock(&monitor->lock);
}

void monitor_unlock(Monitor *monitor) {
    pthread_mutex_unlock(&monitor->lock);
}

void monitor_wait(Monitor *monitor) {
    pthread_cond_wait(&monitor->change, &monitor->lock);
}

void monitor_notify_all(Monitor *monitor) {
    pthread_cond_broadcast(&monitor->change);
}
