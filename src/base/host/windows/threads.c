/* Threads from the C library, which sets up its own data for each, and monitors from the system. */
#include "base/host/threads.h"

#include "base/host/windows/win32.h"

#include <process.h>

/* A process may be confined to some of the machine's processors. */
unsigned processor_count(void) {
    DWORD_PTR allowed, all;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all))
        return 1;
    unsigned count = 0;
    for (; allowed != 0; allowed >>= 1)
        count += (unsigned)(allowed & 1);
    return MAX(count, 1);
}

struct ThreadGroup {
    ThreadWork *work;
    void *argument;
    HANDLE *threads;
    size_t running;
};

static unsigned __stdcall run_thread(void *argument) {
    const ThreadGroup *group = argument;
    group->work(group->argument);
    return 0;
}

static void release_threads(void *group) {
    threads_wait(group);
}

ThreadGroup *threads_start(Job *job, size_t count, ThreadWork *work, void *argument) {
    /* A 32-bit process must keep most of its addresses for other things than stacks. */
    count = MIN(count, SIZE_MAX / 8 / WINDOWS_STACK_SIZE);
    if (count == 0)
        return NULL;
    ThreadGroup *group = ARENA_NEW(&job->arena, ThreadGroup);
    group->work = work;
    group->argument = argument;
    group->threads = ARENA_ARRAY(&job->arena, HANDLE, count);
    job_defer(job, release_threads, group);

    while (group->running < count) {
        uintptr_t thread = _beginthreadex(NULL, WINDOWS_STACK_SIZE, run_thread, group,
                                          STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
        if (thread == 0)
            break;
        group->threads[group->running] = (HANDLE)thread;
        group->running++;
    }
    return group->running > 0 ? group : NULL;
}

void threads_wait(ThreadGroup *group) {
    if (!group)
        return;
    for (size_t i = 0; i < group->running; i++) {
        WaitForSingleObject(group->threads[i], INFINITE);
        CloseHandle(group->threads[i]);
    }
    group->running = 0;
}

/* Neither of these needs releasing. */
struct Monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE change;
};

Monitor *monitor_new(Job *job) {
    Monitor *monitor = ARENA_NEW(&job->arena, Monitor);
    InitializeSRWLock(&monitor->lock);
    InitializeConditionVariable(&monitor->change);
    return monitor;
}

void monitor_lock(Monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->lock);
}

void monitor_unlock(Monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->lock);
}

void monitor_wait(Monitor *monitor) {
    SleepConditionVariableSRW(&monitor->change, &monitor->lock, INFINITE, 0);
}

void monitor_notify_all(Monitor *monitor) {
    WakeAllConditionVariable(&monitor->change);
}
