/* What the files that implement base/host on Windows share, with <windows.h> itself. No other file
 * includes this. A function that fails leaves the reason in errno. */
#ifndef BASE_HOST_WINDOWS_WIN32_H
#define BASE_HOST_WINDOWS_WIN32_H

#include "base/host/output.h"
#include "base/text.h"

#include <stdio.h>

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

/* Whether a result of wide_path is a device or a pipe, such as NUL, which has no folder. */
bool is_device_path(const wchar_t *path);

/* errors.c */

/* From GetLastError. */
void set_errno_from_windows(void);

/* environment.c */

FileDate date_of_file_time(FILETIME time);

/* files.c */

/* Leaves others free to read, write, rename and delete the file, as they are on a Unix. Returns
 * INVALID_HANDLE_VALUE on failure. */
HANDLE open_shared(const wchar_t *path, DWORD access, DWORD creation);

/* Where an open file really is, in the long form, for the caller to free; or NULL. */
wchar_t *final_path_of(HANDLE file);

/* write.c */

bool write_pieces(HANDLE file, FileContents contents);

/* Closes the file even if the write fails. */
bool write_pieces_and_close(HANDLE file, FileContents contents);

/* replace.c */

/* `path` is not a symbolic link. `old` describes the file there, or is NULL if there is none. */
bool replace_disk_file(const char *path, const BY_HANDLE_FILE_INFORMATION *old,
                       FileContents contents);

/* signals.c */

/* In between, Ctrl-C does not end the process. */
void begin_whole_write(void);
void end_whole_write(void);

/* terminal.c */

HANDLE handle_of_stream(FILE *stream);
bool is_console(HANDLE handle);

/* If it is a console's screen, has it read UTF-8 and escape sequences until the process ends.
 * Returns whether it now understands those sequences. */
bool prepare_console_screen(HANDLE handle);

/* path.c */

/* The character that stands for all those that a file's name does not tell from this one. */
uint32_t fold_path_character(uint32_t character);

/* threads.c */

/* The limits on nesting assume this. It is only reserved, and costs nothing until it is used. */
enum { WINDOWS_STACK_SIZE = 16 << 20 };

#endif
