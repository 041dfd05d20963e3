/* Finds out what the path of an output leads to, and writes it in the way that suits that. */
#include "base/host/output.h"

#include "base/host/path.h"
#include "base/host/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

typedef enum OutputFileKind {
    OUTPUT_ABSENT,
    OUTPUT_REGULAR,
    OUTPUT_STANDARD_STREAM,
    OUTPUT_OTHER, /* a device, a pipe, or something that cannot be opened */
} OutputFileKind;

typedef struct OutputFile {
    OutputFileKind kind;
    char path[PATH_MAX]; /* with no symbolic link at its end, if absent or regular */
    struct stat status;  /* if regular */
    int stream;          /* if a standard stream */
} OutputFile;

/* A symbolic link stays, and the file that it leads to is replaced or made. So this changes `path`
 * to where its links end. */
static bool follow_links(char path[PATH_MAX], bool exists) {
    enum { MOST_LINKS = 40 };
    char target[PATH_MAX];
    for (unsigned links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlink(path, target, sizeof target);
        if (length < 0) {
            /* A link in /proc can lead to a file that exists but has no name. */
            bool is_no_link = errno == EINVAL;
            return is_no_link || !exists;
        }
        size_t kept = path_is_absolute(target) ? 0 : path_folder(path).length;
        if (kept + (size_t)length >= PATH_MAX)
            return false;
        memcpy(path + kept, target, (size_t)length);
        path[kept + (size_t)length] = '\0';
    }
    return false;
}

/* A link such as /dev/stdout may lead to a file that the caller has open, perhaps to append. */
static bool find_standard_stream(OutputFile *file) {
    FileId id = file_status_of(&file->status).id;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        FileStatus status;
        if (handle_status(stream, &status) && file_id_equal(status.id, id)) {
            file->stream = stream;
            return true;
        }
    }
    return false;
}

static OutputFileKind classify_link(OutputFile *file) {
    if (stat(file->path, &file->status) != 0) {
        if (errno != ENOENT)
            return OUTPUT_OTHER;
        return follow_links(file->path, false) ? OUTPUT_ABSENT : OUTPUT_OTHER;
    }
    if (find_standard_stream(file))
        return OUTPUT_STANDARD_STREAM;
    if (!S_ISREG(file->status.st_mode))
        return OUTPUT_OTHER;
    return follow_links(file->path, true) ? OUTPUT_REGULAR : OUTPUT_OTHER;
}

static void classify_output(const char *path, OutputFile *file) {
    snprintf(file->path, sizeof file->path, "%s", path);
    if (strcmp(path, "-") == 0) {
        file->kind = OUTPUT_STANDARD_STREAM;
        file->stream = STDOUT_FILENO;
    } else if (lstat(path, &file->status) != 0) {
        file->kind = errno == ENOENT ? OUTPUT_ABSENT : OUTPUT_OTHER;
    } else if (S_ISLNK(file->status.st_mode)) {
        file->kind = classify_link(file);
    } else {
        file->kind = S_ISREG(file->status.st_mode) ? OUTPUT_REGULAR : OUTPUT_OTHER;
    }
}

static bool write_directly(const char *path, FileContents contents) {
    int descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    return write_and_close(descriptor, contents);
}

bool file_write(const char *path, FileContents contents) {
    OutputFile file;
    classify_output(path, &file);
    switch (file.kind) {
    case OUTPUT_ABSENT:
        return replace_file(file.path, NULL, contents);
    case OUTPUT_REGULAR:
        return replace_file(file.path, &file.status, contents);
    case OUTPUT_STANDARD_STREAM:
        return write_contents(file.stream, contents);
    default:
        return write_directly(path, contents);
    }
}

FileHandle stream_open(const char *path) {
    enum { READ_AND_WRITE_FOR_ALL = 0666 };
    OutputFile file;
    classify_output(path, &file);
    if (file.kind == OUTPUT_STANDARD_STREAM)
        return fcntl(file.stream, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, READ_AND_WRITE_FOR_ALL);
}

bool stream_write(FileHandle stream, Span bytes) {
    return write_contents((int)stream, (FileContents){.pieces = &bytes, .count = 1});
}

bool stream_close(FileHandle stream) {
    return stream == NO_FILE_HANDLE || close((int)stream) == 0;
}

enum { FOLDER_PATH_ROOM = PATH_MAX + 1 };

/* `folder` gets its path. */
static bool folder_status(const char *path, char folder[FOLDER_PATH_ROOM], FileStatus *status) {
    snprintf(folder, FOLDER_PATH_ROOM, "%.*s.", TEXT_ARGS(path_folder(path)));
    return file_status(folder, status);
}

/* A file that does not exist yet is known by its folder and its name. */
static bool name_same_absent_file(const char *a, const char *b) {
    Text a_name = text_of(path_name(a));
    Text b_name = text_of(path_name(b));
    if (!text_equal_ignoring_case(a_name, b_name))
        return false;
    char folder[FOLDER_PATH_ROOM];
    FileStatus a_folder, b_folder;
    if (!folder_status(a, folder, &a_folder) || !folder_status(b, folder, &b_folder))
        return false;
    if (!file_id_equal(a_folder.id, b_folder.id))
        return false;
    return text_equal(a_name, b_name) || folder_ignores_case(folder);
}

bool output_paths_collide(const char *a, const char *b) {
    OutputFile first, second;
    classify_output(a, &first);
    classify_output(b, &second);
    if (first.kind != second.kind)
        return false;
    if (first.kind == OUTPUT_REGULAR)
        return file_id_equal(file_status_of(&first.status).id, file_status_of(&second.status).id);
    return first.kind == OUTPUT_ABSENT && name_same_absent_file(first.path, second.path);
}
