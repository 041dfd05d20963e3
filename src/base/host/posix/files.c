/* A FileHandle is a file descriptor. */
#include "base/host/files.h"

#include "base/host/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

FileStatus file_status_of(const struct stat *status) {
    bool is_regular = S_ISREG(status->st_mode);
    return (FileStatus){
        .id = {.device = (uint64_t)status->st_dev, .inode = (uint64_t)status->st_ino},
        .is_regular = is_regular,
        .size = is_regular ? (uint64_t)status->st_size : 0,
        .modified = {.seconds = status->st_mtim.tv_sec, .nanoseconds = status->st_mtim.tv_nsec},
    };
}

bool file_status(const char *path, FileStatus *status) {
    struct stat found;
    if (stat(path, &found) != 0)
        return false;
    *status = file_status_of(&found);
    return true;
}

bool file_is_missing(const char *path) {
    return access(path, F_OK) != 0 && errno == ENOENT;
}

bool file_is_linked(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    return S_ISLNK(status.st_mode) || status.st_nlink > 1;
}

FileHandle handle_open(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC);
}

FileHandle handle_of_standard_input(void) {
    return STDIN_FILENO;
}

bool handle_status(FileHandle handle, FileStatus *status) {
    struct stat found;
    if (fstat((int)handle, &found) != 0)
        return false;
    *status = file_status_of(&found);
    return true;
}

bool handle_read(FileHandle handle, void *to, size_t room, size_t *count) {
    ssize_t result;
    do {
        result = read((int)handle, to, MIN(room, LARGEST_TRANSFER));
    } while (result < 0 && errno == EINTR);
    if (result < 0)
        return false;
    *count = (size_t)result;
    return true;
}

void handle_close(FileHandle handle) {
    if (handle > STDIN_FILENO)
        close_keeping_errno((int)handle);
}

void close_keeping_errno(int descriptor) {
    int reason = errno;
    close(descriptor);
    errno = reason;
}
