/* Gives a regular file new contents, whole or not at all: they go to a temporary file beside it,
 * which then takes its name.
 *
 * Windows refuses that while anyone has the old file open. A program that is running can still be
 * renamed, so it is moved aside. A virus scanner may forbid even that, but soon lets go.
 *
 * A file with several names, or one that will not give way, is written in place. */
#include "base/host/path.h"
#include "base/host/windows/win32.h"

#include <errno.h>
#include <stdlib.h>

#define TEMPORARY_PREFIX ".asm-new-"
#define DISPLACED_PREFIX ".asm-old-"

typedef enum RenameOutcome { RENAME_DONE, RENAME_FAILED, RENAME_REFUSED } RenameOutcome;

/* The path of a file in the same folder, for the caller to free; or NULL. */
static wchar_t *path_beside(const char *path, const char *name) {
    Text folder = path_folder(path);
    size_t size = folder.length + strlen(name) + 1;
    char *joined = malloc(size);
    if (!joined) {
        errno = ENOMEM;
        return NULL;
    }
    snprintf(joined, size, "%.*s%s", TEXT_ARGS(folder), name);
    wchar_t *wide = wide_path(joined);
    free(joined);
    return wide;
}

/* No other thread that is running on this machine has such a name. */
static wchar_t *unused_path_beside(const char *path, const char *prefix) {
    for (unsigned attempt = 0;; attempt++) {
        char name[sizeof TEMPORARY_PREFIX "4294967295-4294967295.tmp"];
        snprintf(name, sizeof name, "%s%u-%u.tmp", prefix, (unsigned)GetCurrentThreadId(), attempt);
        wchar_t *wide = path_beside(path, name);
        if (!wide || GetFileAttributesW(wide) == INVALID_FILE_ATTRIBUTES)
            return wide;
        free(wide);
    }
}

/* A program that was moved aside could not be deleted while it ran. It may have ended since. */
static void delete_displaced_programs(const char *path) {
    wchar_t *pattern = path_beside(path, DISPLACED_PREFIX "*.tmp");
    WIN32_FIND_DATAW entry;
    HANDLE search = pattern ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
    free(pattern);
    if (search == INVALID_HANDLE_VALUE)
        return;
    do {
        char *name = utf8_from_wide(entry.cFileName);
        wchar_t *displaced = name ? path_beside(path, name) : NULL;
        if (displaced)
            DeleteFileW(displaced);
        free(displaced);
        free(name);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
}

/* Renaming */

/* If this fails, both files are where they were. */
static bool displace(const char *path, const wchar_t *wide, const wchar_t *temporary) {
    wchar_t *aside = unused_path_beside(path, DISPLACED_PREFIX);
    bool is_moved = false;
    if (aside && MoveFileExW(wide, aside, 0)) {
        is_moved = MoveFileExW(temporary, wide, 0);
        if (is_moved) {
            SetFileAttributesW(aside, FILE_ATTRIBUTE_NORMAL); /* it may be read-only */
            DeleteFileW(aside);
        } else {
            MoveFileExW(aside, wide, 0);
        }
    }
    free(aside);
    return is_moved;
}

/* The pauses double, and come to two seconds in all. */
static bool rename_patiently(const char *path, const wchar_t *wide, const wchar_t *temporary) {
    enum { LONGEST_PAUSE = 1024 };
    for (DWORD pause = 1;; pause *= 2) {
        if (MoveFileExW(temporary, wide, MOVEFILE_REPLACE_EXISTING))
            return true;
        set_errno_from_windows();
        if (errno != EACCES)
            return false;
        if (displace(path, wide, temporary))
            return true;
        if (pause > LONGEST_PAUSE)
            return false;
        Sleep(pause);
    }
}

static RenameOutcome write_temporary_and_rename(const char *path, const wchar_t *wide,
                                                FileContents contents) {
    wchar_t *temporary = unused_path_beside(path, TEMPORARY_PREFIX);
    if (!temporary)
        return RENAME_FAILED;
    RenameOutcome outcome = RENAME_REFUSED;
    HANDLE file = open_shared(temporary, GENERIC_WRITE, CREATE_NEW);
    if (file != INVALID_HANDLE_VALUE) {
        if (!write_pieces_and_close(file, contents))
            outcome = RENAME_FAILED;
        else if (rename_patiently(path, wide, temporary))
            outcome = RENAME_DONE;
        if (outcome != RENAME_DONE)
            DeleteFileW(temporary);
    }
    free(temporary);
    return outcome;
}

/* Writing in place */

/* Finds out, while the old bytes are still there, whether the new ones would fit. */
static bool has_room_for(HANDLE file, uint64_t size) {
    LARGE_INTEGER old_size;
    /* To ask for less would cut the file short. */
    if (!GetFileSizeEx(file, &old_size) || (uint64_t)old_size.QuadPart >= size)
        return true;
    FILE_ALLOCATION_INFO room = {.AllocationSize.QuadPart = (LONGLONG)size};
    if (SetFileInformationByHandle(file, FileAllocationInfo, &room, sizeof room))
        return true;
    set_errno_from_windows();
    return errno != ENOSPC;
}

/* After a failure the file is emptied and gets its date back, so that Make tries again. */
static bool overwrite_open_file(HANDLE file, const BY_HANDLE_FILE_INFORMATION *old,
                                FileContents contents) {
    if (!has_room_for(file, contents_size(contents)))
        return false;
    if (write_pieces(file, contents)) {
        if (SetEndOfFile(file))
            return true;
        set_errno_from_windows();
    }
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    SetEndOfFile(file);
    SetFileTime(file, NULL, NULL, &old->ftLastWriteTime);
    return false;
}

/* Choosing between the two */

static bool replace_existing(const char *path, const wchar_t *wide,
                             const BY_HANDLE_FILE_INFORMATION *old, FileContents contents) {
    bool keeps_old = contents.kind != FILE_NEW_EXECUTABLE;
    if (keeps_old && (old->dwFileAttributes & FILE_ATTRIBUTE_READONLY)) {
        errno = EACCES;
        return false;
    }
    if (contents.kind != FILE_DATA)
        delete_displaced_programs(path);
    bool keeps_links = keeps_old && old->nNumberOfLinks > 1;
    if (!keeps_links) {
        RenameOutcome outcome = write_temporary_and_rename(path, wide, contents);
        if (outcome != RENAME_REFUSED)
            return outcome == RENAME_DONE;
    }
    HANDLE file = open_shared(wide, GENERIC_WRITE, OPEN_EXISTING);
    if (file != INVALID_HANDLE_VALUE) {
        bool is_written = overwrite_open_file(file, old, contents);
        CloseHandle(file);
        return is_written;
    }
    /* A program that is running keeps its bytes, under its other names. */
    if (keeps_links && contents.kind == FILE_EXECUTABLE)
        return write_temporary_and_rename(path, wide, contents) == RENAME_DONE;
    return false;
}

bool replace_disk_file(const char *path, const BY_HANDLE_FILE_INFORMATION *old,
                       FileContents contents) {
    wchar_t *wide = wide_path(path);
    if (!wide)
        return false;
    begin_whole_write();
    bool is_replaced = old ? replace_existing(path, wide, old, contents)
                           : write_temporary_and_rename(path, wide, contents) == RENAME_DONE;
    end_whole_write();
    free(wide);
    return is_replaced;
}
