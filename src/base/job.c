#include "base/job.h"

#include "base/host/huge_pages.h"

#include <stdlib.h>
#include <string.h>

/* Precedes every allocation, linking it into the job's list. */
typedef struct JobBlock {
    _Alignas(MOST_ALIGNED_TYPE) struct JobBlock *next;
    struct JobBlock **link; /* the pointer that points here */
} JobBlock;

static void *allocate_from_libc(void *user, void *block, size_t size) {
    (void)user;
    if (size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, size);
}

static JobBlock *header_of(void *block) {
    return (JobBlock *)block - 1;
}

static void *contents_of_block(JobBlock *header) {
    return header + 1;
}

/* Releases what is in the job's two lists from these links on. */
static void release_from(Job *job, JobCleanup **cleanups, JobBlock **blocks) {
    for (const JobCleanup *cleanup = *cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->resource);
    *cleanups = NULL;
    while (*blocks)
        job_free(job, contents_of_block(*blocks));
}

/* Apart from job_run so that the job is not a local of the function that calls setjmp. */
static void run_until_abandoned(Job *job, void (*work)(Job *, void *), void *argument) {
    if (setjmp(job->escape) == 0) {
        work(job, argument);
        job_checkpoint(job);
    }
}

AsmStatus job_run(const AsmHost *host, void (*work)(Job *job, void *argument), void *argument) {
    Job job = {.status = ASM_OK};
    if (host)
        job.host = *host;
    if (!job.host.allocate)
        job.host.allocate = allocate_from_libc;
    job.arena = arena_new(&job);
    run_until_abandoned(&job, work, argument);
    release_from(&job, &job.cleanups, &job.blocks);
    return job.status;
}

void job_abandon(Job *job, AsmStatus status) {
    job->status = status;
    longjmp(job->escape, 1);
}

void job_checkpoint(Job *job) {
    if (job->error_count > 0)
        job_abandon(job, ASM_FAILED);
}

void *job_resize(Job *job, void *block, size_t size) {
    if (size > PTRDIFF_MAX - sizeof(JobBlock))
        job_abandon(job, ASM_OUT_OF_MEMORY);
    JobBlock *header = block ? header_of(block) : NULL;
    header = job->host.allocate(job->host.user, header, sizeof(JobBlock) + size);
    if (!header)
        job_abandon(job, ASM_OUT_OF_MEMORY);
    if (size >= HUGE_PAGE_SIZE)
        ask_for_huge_pages(header, sizeof(JobBlock) + size);
    if (!block)
        *header = (JobBlock){.next = job->blocks, .link = &job->blocks};
    /* The block is new or may have moved, so its neighbours must be told where it is. */
    *header->link = header;
    if (header->next)
        header->next->link = &header->next;
    return contents_of_block(header);
}

void *job_allocate_zeroed(Job *job, size_t count, size_t item_size) {
    size_t size = job_array_size(job, count, item_size);
    return memset(job_resize(job, NULL, size), 0, size);
}

void *job_copy(Job *job, const void *data, size_t size) {
    void *copy = job_resize(job, NULL, size);
    if (size > 0)
        memcpy(copy, data, size);
    return copy;
}

void job_free(Job *job, void *block) {
    if (!block)
        return;
    JobBlock *header = header_of(block);
    *header->link = header->next;
    if (header->next)
        header->next->link = header->link;
    job->host.allocate(job->host.user, header, 0);
}

void job_defer(Job *job, void (*release)(void *resource), void *resource) {
    JobCleanup *cleanup = ARENA_NEW(&job->arena, JobCleanup);
    *cleanup = (JobCleanup){.next = job->cleanups, .release = release, .resource = resource};
    job->cleanups = cleanup;
}

JobMark job_mark(Job *job) {
    JobBlock *divider = header_of(job_resize(job, NULL, 0));
    job->arena = arena_new_small(job);
    return (JobMark){divider, job->cleanups};
}

void job_release_before(Job *job, JobMark mark) {
    JobCleanup **cleanups = &job->cleanups;
    while (*cleanups != mark.cleanups)
        cleanups = &(*cleanups)->next;
    release_from(job, cleanups, mark.divider->link);
}

/* Each of the other job's lists goes in front of ours. */

static void adopt_blocks(Job *job, Job *other) {
    if (!other->blocks)
        return;
    JobBlock *last = other->blocks;
    while (last->next)
        last = last->next;
    last->next = job->blocks;
    if (last->next)
        last->next->link = &last->next;
    job->blocks = other->blocks;
    job->blocks->link = &job->blocks;
    other->blocks = NULL;
}

static void adopt_cleanups(Job *job, Job *other) {
    JobCleanup **end = &other->cleanups;
    while (*end)
        end = &(*end)->next;
    *end = job->cleanups;
    job->cleanups = other->cleanups;
    other->cleanups = NULL;
}

void job_adopt(Job *job, Job *other) {
    adopt_blocks(job, other);
    adopt_cleanups(job, other);
}
