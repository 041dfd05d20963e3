/* What the files that implement base/host on Windows share, with <windows.h> itself. No other file
 * includes this. A function that fails leaves the reason in errno. */
#ifndef BASE_HOST_WINDOWS_WIN32_H
#define BASE_HOST_WINDOWS_WIN32_H

#include "base/text.h"

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOUSER
#define NOSERVICE
#ifndef NOMINMAX
#define NOMINMAX
#endif

/* Windows has a TEXT of its own. */
#pragma push_macro("TEXT")
#undef TEXT
#include <windows.h>
#undef TEXT
#pragma pop_macro("TEXT")

/* wide.c: the program's strings are UTF-8, and the system's UTF-16. Each of these returns a string
 * for the caller to free, or NULL. */

wchar_t *wide_from_utf8(const char *text);
char *utf8_from_wide(const wchar_t *text);

/* An absolute path, in a form that the system takes however long it is. */
wchar_t *wide_path(const char *path);

/* errors.c */

/* From GetLastError. */
void set_errno_from_windows(void);

#endif
