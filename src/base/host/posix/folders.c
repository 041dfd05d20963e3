/* The C library does each of these; what is added here is memory that the job owns. */
#include "base/host/folders.h"

#include "base/host/path.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *working_folder(Job *job) {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return NULL;
    return text_copy(&job->arena, text_of(folder)).data;
}

const char *absolute_path(Job *job, const char *path) {
    if (path_is_absolute(path))
        return text_copy(&job->arena, text_of(path)).data;
    const char *folder = working_folder(job);
    return folder ? text_format(&job->arena, "%s/%s", folder, path).data : NULL;
}

const char *real_path(Job *job, const char *path) {
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return NULL;
    return text_copy(&job->arena, text_of(resolved)).data;
}

static void release_matches(void *matches) {
    globfree(matches);
}

PathMatches find_matching_paths(Job *job, const char *pattern) {
    glob_t *matches = ARENA_NEW(&job->arena, glob_t);
    job_defer(job, release_matches, matches);
    if (glob(pattern, 0, NULL, matches) != 0)
        return (PathMatches){0};
    return (PathMatches){(const char *const *)matches->gl_pathv, matches->gl_pathc};
}
