/* The functions of Windows that take bytes know only the characters of one code page, and paths of
 * up to 260. So we call those that take UTF-16, and convert on the way in and out. */
#include "base/host/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

enum { UP_TO_NUL = -1 };

static void *allocate_characters(size_t count, size_t size) {
    void *characters = calloc(count, size);
    if (!characters)
        errno = ENOMEM;
    return characters;
}

/* Text that is not UTF-8 was saved by an editor or a build tool in the system's code page. */
wchar_t *wide_from_utf8(const char *text) {
    size_t room = strlen(text) + 1;
    wchar_t *wide = allocate_characters(room, sizeof *wide);
    if (!wide)
        return NULL;
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, UP_TO_NUL, wide, (int)room))
        return wide;
    if (MultiByteToWideChar(CP_ACP, 0, text, UP_TO_NUL, wide, (int)room))
        return wide;
    set_errno_from_windows();
    free(wide);
    return NULL;
}

char *utf8_from_wide(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, UP_TO_NUL, NULL, 0, NULL, NULL);
    if (size == 0) {
        set_errno_from_windows();
        return NULL;
    }
    char *utf8 = allocate_characters((size_t)size, sizeof *utf8);
    if (utf8)
        WideCharToMultiByte(CP_UTF8, 0, text, UP_TO_NUL, utf8, size, NULL, NULL);
    return utf8;
}

/* A path that starts with one of these has no limit, but is taken just as it is: it must be
 * absolute, with no forward slash, `.` or `..`. */
#define LONG_DRIVE_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC\\"

/* In place. There must be room for the longer prefix. */
static void add_long_prefix(wchar_t *path) {
    bool is_on_drive = path[0] != L'\\';
    bool has_prefix = !is_on_drive && (path[2] == L'?' || path[2] == L'.') && path[3] == L'\\';
    if (has_prefix)
        return;
    const wchar_t *prefix = is_on_drive ? LONG_DRIVE_PREFIX : LONG_SHARE_PREFIX;
    const wchar_t *rest = is_on_drive ? path : path + wcslen(L"\\\\");
    memmove(path + wcslen(prefix), rest, (wcslen(rest) + 1) * sizeof *path);
    memcpy(path, prefix, wcslen(prefix) * sizeof *path);
}

static wchar_t *absolute_wide_path(const wchar_t *path) {
    /* A folder's path must leave room for a short name. */
    enum { LONGEST_PLAIN_PATH = MAX_PATH - sizeof "12345678.123" };
    DWORD room = MAX_PATH;
    for (;;) {
        wchar_t *full = allocate_characters(room + wcslen(LONG_SHARE_PREFIX), sizeof *full);
        if (!full)
            return NULL;
        DWORD length = GetFullPathNameW(path, room, full, NULL);
        if (length == 0) {
            set_errno_from_windows();
            free(full);
            return NULL;
        }
        if (length < room) {
            if (length > LONGEST_PLAIN_PATH)
                add_long_prefix(full);
            return full;
        }
        free(full);
        room = length + 1;
    }
}

wchar_t *wide_path(const char *path) {
    if (path[0] == '\0') {
        errno = ENOENT;
        return NULL;
    }
    wchar_t *as_given = wide_from_utf8(path);
    if (!as_given)
        return NULL;
    wchar_t *absolute = absolute_wide_path(as_given);
    free(as_given);
    return absolute;
}

bool is_device_path(const wchar_t *path) {
    enum { PREFIX_LENGTH = 4 };
    if (wcsncmp(path, L"\\\\.\\", PREFIX_LENGTH) != 0)
        return false;
    bool has_drive = path[PREFIX_LENGTH] != L'\0' && path[PREFIX_LENGTH + 1] == L':';
    return !has_drive;
}
