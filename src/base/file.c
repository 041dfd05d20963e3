#include "base/file.h"

#include "base/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Below this size, copying costs less than setting up and tearing down a mapping. */
enum { SMALLEST_MAPPED_FILE = 64 << 10, STREAM_CHUNK = 64 << 10, PIECES_PER_WRITE = 256 };

/* A device or a pipe may never end. */
enum { LARGEST_STREAM = 1 << 29 };

/* What reading a file holds, for the job to release. */
typedef struct OpenFile {
    int descriptor;
    void *mapping;
    size_t mapped_size;
} OpenFile;

static void close_descriptor(OpenFile *file) {
    int reason = errno;
    if (file->descriptor > STDIN_FILENO)
        close(file->descriptor);
    file->descriptor = -1;
    errno = reason;
}

static void release_file(void *resource) {
    OpenFile *file = resource;
    close_descriptor(file);
    if (file->mapping)
        munmap(file->mapping, file->mapped_size);
}

/* The rest of a mapping's last page reads as zeros, which serves as padding if there is enough.
 * Otherwise the file goes over the start of an anonymous mapping that is a little longer. */
static bool map_contents(OpenFile *file, size_t size, Span *contents) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *place = NULL;
    file->mapped_size = size + FILE_PADDING;
    if (align_up(size, page) < file->mapped_size) {
        place = mmap(NULL, file->mapped_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (place == MAP_FAILED)
            return false;
        file->mapping = place;
    }
    place =
        mmap(place, size, PROT_READ, MAP_PRIVATE | (place ? MAP_FIXED : 0), file->descriptor, 0);
    if (place == MAP_FAILED)
        return false;
    file->mapping = place;
    *contents = (Span){place, size};
    return true;
}

static bool copy_contents(Job *job, int descriptor, size_t expected, Span *contents) {
    Bytes bytes = {0};
    VECTOR_RESERVE(job, &bytes, (expected ? expected : STREAM_CHUNK) + FILE_PADDING);
    for (;;) {
        VECTOR_RESERVE(job, &bytes, FILE_PADDING);
        ssize_t count = read(descriptor, bytes.items + bytes.count, bytes.capacity - bytes.count);
        if (count < 0 && errno != EINTR)
            return false;
        bytes.count += (size_t)MAX(count, 0);
        if (bytes.count > LARGEST_STREAM) {
            errno = EFBIG;
            return false;
        }
        if (count == 0 || (expected > 0 && bytes.count == expected))
            break;
    }
    bytes_append_zeros(job, &bytes, FILE_PADDING);
    *contents = (Span){bytes.items, bytes.count - FILE_PADDING};
    return true;
}

static FileId id_of(const struct stat *status) {
    return (FileId){(uint64_t)status->st_dev, (uint64_t)status->st_ino};
}

bool file_read(Job *job, const char *path, File *file) {
    OpenFile *open_file = ARENA_NEW(&job->arena, OpenFile);
    open_file->descriptor = -1;
    job_defer(job, release_file, open_file);
    open_file->descriptor =
        strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool done = open_file->descriptor >= 0 && fstat(open_file->descriptor, &status) == 0;
    if (done) {
        size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
        file->id = id_of(&status);
        done = size >= SMALLEST_MAPPED_FILE
                   ? map_contents(open_file, size, &file->contents)
                   : copy_contents(job, open_file->descriptor, size, &file->contents);
    }
    close_descriptor(open_file);
    return done;
}

File file_of_bytes(Job *job, AsmBytes bytes) {
    uint8_t *copy = job_allocate_zeroed(job, bytes.size + FILE_PADDING, 1);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    return (File){.contents = {copy, bytes.size}};
}

bool file_identify(const char *path, FileId *id) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *id = id_of(&status);
    return true;
}

static bool write_pieces(int descriptor, const Span *pieces, size_t count) {
    size_t written = 0; /* of the first piece */
    while (count > 0) {
        struct iovec batch[PIECES_PER_WRITE];
        size_t batch_size = MIN(count, COUNT_OF(batch));
        for (size_t i = 0; i < batch_size; i++)
            batch[i] = (struct iovec){(void *)pieces[i].data, pieces[i].size};
        if (written > 0)
            batch[0] = (struct iovec){(void *)(pieces->data + written), pieces->size - written};
        ssize_t result = writev(descriptor, batch, (int)batch_size);
        if (result < 0 && errno != EINTR)
            return false;
        for (written += (size_t)MAX(result, 0); count > 0 && written >= pieces->size; count--)
            written -= pieces++->size;
    }
    return true;
}

static bool write_and_close(int descriptor, const Span *pieces, size_t count) {
    if (descriptor < 0)
        return false;
    bool written = write_pieces(descriptor, pieces, count);
    int reason = errno;
    if (close(descriptor) != 0)
        return false;
    errno = reason;
    return written;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path + 1) : 0;
}

/* Renaming over a file makes ext4 start writing the new one to disk there and then, which can take
 * longer than making it did. Exchanging the two names is as atomic, and does not. */
static bool put_in_place(const char *temporary, const char *path) {
#ifdef RENAME_EXCHANGE
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_EXCHANGE) == 0) {
        unlink(temporary);
        return true;
    }
#endif
    return rename(temporary, path) == 0;
}

/* Writes a neighbour of `path` and renames it, so that no reader ever sees half a file. */
static bool write_and_rename(const char *path, const Span *pieces, size_t count, FileKind kind) {
    char temporary[PATH_MAX + sizeof ".asm-4294967295-4294967295.tmp"];
    int descriptor = -1;
    for (unsigned attempt = 0; descriptor < 0; attempt++) {
        snprintf(temporary, sizeof temporary, "%.*s.asm-%u-%u.tmp",
                 MIN(folder_length(path), PATH_MAX), path, (unsigned)getpid(), attempt);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          kind == FILE_EXECUTABLE ? 0777 : 0666);
        if (descriptor < 0 && errno != EEXIST)
            return false;
    }
    if (write_and_close(descriptor, pieces, count) && put_in_place(temporary, path))
        return true;
    int reason = errno;
    unlink(temporary);
    errno = reason;
    return false;
}

/* A signal waits until the neighbour is renamed or removed, so an interrupt leaves none behind. */
static bool replace_file(const char *path, const Span *pieces, size_t count, FileKind kind) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool done = write_and_rename(path, pieces, count, kind);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

/* A symbolic link stays, and the file that it leads to is replaced or made. Returns false if what
 * is there is not a regular file. */
static bool follow_links(const char *path, char target[PATH_MAX]) {
    enum { MOST_LINKS = 40 };
    char step[PATH_MAX];
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if ((exists && !S_ISREG(status.st_mode)) || snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return false;
    for (unsigned links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlink(target, step, sizeof step);
        /* A link in /proc can lead to a file that has no name. */
        if (length < 0)
            return !exists || errno == EINVAL;
        int kept = *step == '/' ? 0 : folder_length(target);
        if (kept + length >= PATH_MAX)
            return false;
        *(char *)mempcpy(target + kept, step, (size_t)length) = '\0';
    }
    return false;
}

/* A link such as /dev/stdout may lead to a file that the caller has open, perhaps to append. */
static int standard_stream_at(const char *path) {
    struct stat link, status, stream;
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    if (lstat(path, &link) != 0 || !S_ISLNK(link.st_mode) || stat(path, &status) != 0)
        return -1;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && file_id_equal(id_of(&stream), id_of(&status)))
            return descriptor;
    return -1;
}

static bool write_file(const char *path, const Span *pieces, size_t count, FileKind kind) {
    char target[PATH_MAX];
    int stream = standard_stream_at(path);
    if (stream >= 0)
        return write_pieces(stream, pieces, count);
    if (follow_links(path, target))
        return replace_file(target, pieces, count, kind);
    return write_and_close(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), pieces, count);
}

/* A file that may not exist yet is known by its folder and its name. */
static bool locate_output(const AsmOutput *output, FileId *folder, char name[PATH_MAX]) {
    char target[PATH_MAX];
    struct stat status;
    if (output->buffer || !output->path || standard_stream_at(output->path) >= 0 ||
        !follow_links(output->path, target))
        return false;
    int length = folder_length(target);
    snprintf(name, PATH_MAX, "%s", target + length);
    target[length] = '\0';
    if (stat(length ? target : ".", &status) != 0)
        return false;
    *folder = id_of(&status);
    return true;
}

bool outputs_collide(const AsmOutput *a, const AsmOutput *b) {
    FileId folders[2];
    char names[2][PATH_MAX];
    return a->path && b->path && locate_output(a, &folders[0], names[0]) &&
           locate_output(b, &folders[1], names[1]) && file_id_equal(folders[0], folders[1]) &&
           strcmp(names[0], names[1]) == 0;
}

static void fill_buffer(Job *job, AsmBuffer *buffer, const Span *pieces, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    uint8_t *bytes = job->host.allocate(job->host.user, NULL, MAX(size, 1));
    if (!bytes)
        job_abandon(job, ASM_OUT_OF_MEMORY);
    *buffer = (AsmBuffer){bytes, size};
    for (size_t i = 0; i < count; bytes += pieces[i++].size)
        if (pieces[i].size > 0)
            memcpy(bytes, pieces[i].data, pieces[i].size);
}

void output_write(Job *job, const AsmOutput *output, const Span *pieces, size_t count,
                  FileKind kind) {
    if (output->buffer)
        fill_buffer(job, output->buffer, pieces, count);
    else if (output->path && !write_file(output->path, pieces, count, kind))
        report_fatal(job, NULL, "cannot write '%s': %s", output->path, strerror(errno));
}
