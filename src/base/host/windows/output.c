/* Finds out what the path of an output leads to, and writes it in the way that suits that. */
#include "base/host/output.h"

#include "base/host/path.h"
#include "base/host/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

static HANDLE open_standard_output(void) {
    HANDLE self = GetCurrentProcess();
    HANDLE copy;
    if (DuplicateHandle(self, GetStdHandle(STD_OUTPUT_HANDLE), self, &copy, 0, FALSE,
                        DUPLICATE_SAME_ACCESS))
        return copy;
    set_errno_from_windows();
    return INVALID_HANDLE_VALUE;
}

/* A console can be asked for its settings only by a handle that may read it. By the name CON, such
 * a handle would be for its keyboard. */
static HANDLE open_for_writing(const wchar_t *path) {
    if (_wcsicmp(path, L"\\\\.\\CON") == 0 || _wcsicmp(path, L"\\\\.\\CONOUT$") == 0)
        return open_shared(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
    return open_shared(path, GENERIC_WRITE, is_device_path(path) ? OPEN_EXISTING : CREATE_ALWAYS);
}

FileHandle stream_open(const char *path) {
    HANDLE file = INVALID_HANDLE_VALUE;
    if (strcmp(path, "-") == 0) {
        file = open_standard_output();
    } else {
        wchar_t *wide = wide_path(path);
        if (wide)
            file = open_for_writing(wide);
        free(wide);
    }
    if (file != INVALID_HANDLE_VALUE)
        prepare_console_screen(file);
    return (FileHandle)file;
}

bool stream_write(FileHandle stream, Span bytes) {
    return write_pieces((HANDLE)stream, (FileContents){.pieces = &bytes, .count = 1});
}

bool stream_close(FileHandle stream) {
    if (stream == NO_FILE_HANDLE || CloseHandle((HANDLE)stream))
        return true;
    set_errno_from_windows();
    return false;
}

static bool write_as_stream(const char *path, FileContents contents) {
    FileHandle stream = stream_open(path);
    return stream != NO_FILE_HANDLE && write_pieces_and_close((HANDLE)stream, contents);
}

/* A symbolic link stays, and the file that it leads to is replaced. Closes `file`. */
static bool replace_open_file(const char *path, HANDLE file, bool is_link, FileContents contents) {
    BY_HANDLE_FILE_INFORMATION old;
    bool is_known = GetFileInformationByHandle(file, &old);
    wchar_t *wide_target = is_link ? final_path_of(file) : NULL;
    CloseHandle(file);
    char *target = wide_target ? utf8_from_wide(wide_target) : NULL;
    free(wide_target);
    bool is_written = false;
    if (!is_known || (is_link && !target))
        is_written = write_as_stream(path, contents);
    else if (old.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        errno = EISDIR;
    else
        is_written = replace_disk_file(is_link ? target : path, &old, contents);
    free(target);
    return is_written;
}

static bool write_to_disk(const char *path, const wchar_t *wide, FileContents contents) {
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return replace_disk_file(path, NULL, contents);
    HANDLE file = open_shared(wide, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    /* It may be a link to a file that is yet to be made. */
    if (file == INVALID_HANDLE_VALUE)
        return write_as_stream(path, contents);
    return replace_open_file(path, file, attributes & FILE_ATTRIBUTE_REPARSE_POINT, contents);
}

static bool is_stream_path(const char *path) {
    if (strcmp(path, "-") == 0)
        return true;
    wchar_t *wide = wide_path(path);
    bool is_device = wide && is_device_path(wide);
    free(wide);
    return is_device;
}

bool file_write(const char *path, FileContents contents) {
    if (is_stream_path(path))
        return write_as_stream(path, contents);
    wchar_t *wide = wide_path(path);
    bool is_written = wide && write_to_disk(path, wide, contents);
    free(wide);
    return is_written;
}

/* A file that does not exist yet is known by its folder and its name. */
typedef struct AbsentFile {
    char *path; /* without the dots and spaces that Windows drops from the end of a name */
    FileStatus folder;
} AbsentFile;

static bool describe_absent_file(const char *path, AbsentFile *file) {
    wchar_t *wide = wide_path(path);
    file->path = wide ? utf8_from_wide(wide) : NULL;
    free(wide);
    if (!file->path)
        return false;
    char *name = file->path + path_folder(file->path).length;
    char first = *name;
    *name = '\0';
    bool has_folder = file_status(file->path, &file->folder);
    *name = first;
    return has_folder;
}

static bool are_same_absent_file(const char *a, const char *b) {
    AbsentFile first = {0};
    AbsentFile second = {0};
    bool is_same = false;
    if (describe_absent_file(a, &first) && describe_absent_file(b, &second)) {
        int order = path_compare(text_of(path_name(first.path)), text_of(path_name(second.path)));
        is_same = order == 0 && file_id_equal(first.folder.id, second.folder.id);
    }
    free(first.path);
    free(second.path);
    return is_same;
}

bool output_paths_collide(const char *a, const char *b) {
    if (is_stream_path(a) || is_stream_path(b))
        return false;
    FileStatus first, second;
    bool has_first = file_status(a, &first);
    bool has_second = file_status(b, &second);
    if (has_first && has_second)
        return first.is_regular && file_id_equal(first.id, second.id);
    return !has_first && !has_second && are_same_absent_file(a, b);
}
