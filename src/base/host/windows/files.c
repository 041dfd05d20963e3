/* A FileHandle is a HANDLE. Only an open file can be asked who it is, so even a question about a
 * path opens it, with no right to read or write. */
#include "base/host/files.h"

#include "base/host/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

HANDLE open_shared(const wchar_t *path, DWORD access, DWORD creation) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    /* Without this flag a folder cannot be opened. */
    DWORD flags = access & GENERIC_WRITE ? 0 : FILE_FLAG_BACKUP_SEMANTICS;
    HANDLE file = CreateFileW(path, access, sharing, NULL, creation, flags, NULL);
    if (file == INVALID_HANDLE_VALUE)
        set_errno_from_windows();
    return file;
}

wchar_t *final_path_of(HANDLE file) {
    DWORD room = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    wchar_t *path = calloc(room, sizeof *path);
    if (!path) {
        errno = ENOMEM;
        return NULL;
    }
    DWORD length = GetFinalPathNameByHandleW(file, path, room, 0);
    if (length == 0 || length >= room) {
        set_errno_from_windows();
        free(path);
        return NULL;
    }
    return path;
}

static uint64_t join_halves(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

/* Some network drives give every file the number 0. */
static uint64_t number_from_final_path(HANDLE file) {
    wchar_t *path = final_path_of(file);
    uint64_t number = 0;
    for (const wchar_t *at = path; at && *at != L'\0'; at++)
        number = hash_mix(number, fold_path_character(*at));
    free(path);
    return number;
}

/* On ReFS, a file's number takes 128 bits. */
static FileId identify_open_file(HANDLE file, const BY_HANDLE_FILE_INFORMATION *information) {
    enum { FILE_ID_INFO_CLASS = 18 }; /* which older headers lack */
    struct {
        uint64_t volume, low, high;
    } long_id;
    FileId id = {information->dwVolumeSerialNumber,
                 join_halves(information->nFileIndexHigh, information->nFileIndexLow)};
    if (GetFileInformationByHandleEx(file, (FILE_INFO_BY_HANDLE_CLASS)FILE_ID_INFO_CLASS, &long_id,
                                     sizeof long_id))
        id = (FileId){hash_mix(long_id.volume, long_id.high), long_id.low};
    if (id.inode == 0)
        id.inode = number_from_final_path(file);
    return id;
}

bool handle_status(FileHandle handle, FileStatus *status) {
    HANDLE file = (HANDLE)handle;
    *status = (FileStatus){0};
    BY_HANDLE_FILE_INFORMATION information;
    /* What cannot be asked can still be read as a stream. */
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &information))
        return true;
    status->id = identify_open_file(file, &information);
    status->is_regular = !(information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
    status->modified = date_of_file_time(information.ftLastWriteTime);
    uint64_t size = join_halves(information.nFileSizeHigh, information.nFileSizeLow);
    if (status->is_regular)
        status->size = (size_t)MIN(size, PTRDIFF_MAX);
    return true;
}

/* Opening a pipe would use up its one connection, so devices are not asked. */
static bool wide_file_status(const wchar_t *path, FileStatus *status) {
    if (is_device_path(path)) {
        *status = (FileStatus){0};
        return true;
    }
    FileHandle handle = (FileHandle)open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    bool is_known = handle != NO_FILE_HANDLE && handle_status(handle, status);
    handle_close(handle);
    return is_known;
}

bool file_status(const char *path, FileStatus *status) {
    wchar_t *wide = wide_path(path);
    bool is_known = wide && wide_file_status(wide, status);
    free(wide);
    return is_known;
}

bool file_is_missing(const char *path) {
    FileStatus status;
    return !file_status(path, &status) && errno == ENOENT;
}

static bool has_several_names(const wchar_t *path) {
    HANDLE file = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    BY_HANDLE_FILE_INFORMATION information;
    bool is_known = GetFileInformationByHandle(file, &information);
    CloseHandle(file);
    return is_known && information.nNumberOfLinks > 1;
}

bool file_is_linked(const char *path) {
    wchar_t *wide = wide_path(path);
    DWORD attributes = INVALID_FILE_ATTRIBUTES;
    if (wide && !is_device_path(wide))
        attributes = GetFileAttributesW(wide);
    bool is_linked = false;
    if (attributes != INVALID_FILE_ATTRIBUTES)
        is_linked = (attributes & FILE_ATTRIBUTE_REPARSE_POINT) || has_several_names(wide);
    free(wide);
    return is_linked;
}

FileHandle handle_open(const char *path) {
    wchar_t *wide = wide_path(path);
    if (!wide)
        return NO_FILE_HANDLE;
    HANDLE file = open_shared(wide, GENERIC_READ, OPEN_EXISTING);
    free(wide);
    return (FileHandle)file;
}

FileHandle handle_of_standard_input(void) {
    return (FileHandle)GetStdHandle(STD_INPUT_HANDLE);
}

static bool is_open_folder(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION information;
    return GetFileInformationByHandle(file, &information) &&
           (information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool handle_read(FileHandle handle, void *to, size_t room, size_t *count) {
    enum { LARGEST_READ = 16 << 20 }; /* a network drive may refuse much more */
    DWORD size = 0;
    bool is_read = ReadFile((HANDLE)handle, to, (DWORD)MIN(room, LARGEST_READ), &size, NULL);
    *count = size;
    /* That is how a pipe ends. */
    if (is_read || GetLastError() == ERROR_BROKEN_PIPE)
        return true;
    set_errno_from_windows();
    if (is_open_folder((HANDLE)handle))
        errno = EISDIR;
    return false;
}

void handle_close(FileHandle handle) {
    if (handle != NO_FILE_HANDLE && handle != handle_of_standard_input())
        CloseHandle((HANDLE)handle);
}
