/* Asking about files, and reading them. A function that fails leaves the reason in errno. */
#ifndef BASE_HOST_FILES_H
#define BASE_HOST_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The same for every path and link that leads to one file. */
typedef struct FileId {
    uint64_t device, inode;
} FileId;

typedef struct FileDate {
    int64_t seconds, nanoseconds;
} FileDate;

typedef struct FileStatus {
    FileId id;
    bool is_regular; /* not a folder, a device or a pipe */
    uint64_t size;   /* 0 unless it is regular */
    FileDate modified;
} FileStatus;

static inline bool file_id_equal(FileId a, FileId b) {
    return a.device == b.device && a.inode == b.inode;
}

static inline bool file_date_equal(FileDate a, FileDate b) {
    return a.seconds == b.seconds && a.nanoseconds == b.nanoseconds;
}

/* Of the file that `path` leads to, through any symbolic links. */
bool file_status(const char *path, FileStatus *status);

/* False also if there is no telling, as in a folder that may not be searched. */
bool file_is_missing(const char *path);

/* Whether `path` is a symbolic link, or one of several hard links to a file. */
bool file_is_linked(const char *path);

/* A file that is open for reading. */
typedef intptr_t FileHandle;
enum { NO_FILE_HANDLE = -1 };

/* Returns NO_FILE_HANDLE on failure. */
FileHandle handle_open(const char *path);
FileHandle handle_of_standard_input(void);

bool handle_status(FileHandle handle, FileStatus *status);

/* Reads up to `room` bytes. `*count` is 0 only at the end of the file. */
bool handle_read(FileHandle handle, void *to, size_t room, size_t *count);

/* Keeps errno. Does nothing to standard input or to NO_FILE_HANDLE. */
void handle_close(FileHandle handle);

#endif
