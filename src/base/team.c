#include "base/team.h"

#include <pthread.h>

/* Some C libraries give a thread far less stack than the limits on nesting assume. */
enum { MOST_THREADS = 256, STACK_SIZE = 8 << 20 };

typedef struct Team {
    Job *leader;
    TeamTask *task;
    void *argument;
    TaskMemory memory;
    size_t count;

    pthread_mutex_t lock; /* over the rest, and the leader */
    pthread_cond_t progress;
    size_t next, first_unfinished;
    bool *is_finished;
    AsmStatus worst;
} Team;

typedef struct Member {
    Team *team;
    size_t index;
} Member;

static void report_in_turn(void *user, const AsmDiagnostic *diagnostic) {
    const Member *member = user;
    Team *team = member->team;
    const AsmHost *host = &team->leader->host;
    pthread_mutex_lock(&team->lock);
    while (team->first_unfinished < member->index)
        pthread_cond_wait(&team->progress, &team->lock);
    pthread_mutex_unlock(&team->lock);
    if (host->report)
        host->report(host->user, diagnostic);
}

static void *allocate_for_member(void *user, void *block, size_t size) {
    const AsmHost *host = &((const Member *)user)->team->leader->host;
    return host->allocate(host->user, block, size);
}

static bool include_for_member(void *user, const char *path, AsmBytes *contents) {
    const AsmHost *host = &((const Member *)user)->team->leader->host;
    return host->include(host->user, path, contents);
}

static void run_task(Job *job, void *argument) {
    const Member *member = argument;
    Team *team = member->team;
    team->task(job, member->index, team->argument);
    if (team->memory == MEMORY_KEPT) {
        pthread_mutex_lock(&team->lock);
        job_adopt(team->leader, job);
        pthread_mutex_unlock(&team->lock);
    }
}

static void *take_tasks(void *argument) {
    Member member = {argument, 0};
    Team *team = member.team;
    AsmHost host = {.user = &member,
                    .report = report_in_turn,
                    .allocate = allocate_for_member,
                    .include = team->leader->host.include ? include_for_member : NULL};
    pthread_mutex_lock(&team->lock);
    while (team->next < team->count) {
        member.index = team->next++;
        pthread_mutex_unlock(&team->lock);
        AsmStatus status = job_run(&host, run_task, &member);
        pthread_mutex_lock(&team->lock);
        team->worst = MAX(team->worst, status);
        team->is_finished[member.index] = true;
        while (team->first_unfinished < team->count && team->is_finished[team->first_unfinished])
            team->first_unfinished++;
        pthread_cond_broadcast(&team->progress);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

/* The caller's thread works too, so it does no harm if no other can be started. */
static void run_on_threads(Team *team, size_t thread_count) {
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    pthread_attr_t attributes;
    if (thread_count > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        while (started + 1 < thread_count &&
               pthread_create(&threads[started], &attributes, take_tasks, team) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    take_tasks(team);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

void team_run(Job *job, size_t count, size_t most_threads, TaskMemory memory, TeamTask *task,
              void *argument) {
    Team team = {job,
                 task,
                 argument,
                 memory,
                 count,
                 PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_COND_INITIALIZER,
                 .is_finished = ARENA_ARRAY(&job->arena, bool, count)};
    run_on_threads(&team, MIN(MIN(count, most_threads), MIN(job->host.threads, MOST_THREADS)));
    if (team.worst == ASM_OUT_OF_MEMORY)
        job_abandon(job, ASM_OUT_OF_MEMORY);
    job->error_count += team.worst != ASM_OK;
}
