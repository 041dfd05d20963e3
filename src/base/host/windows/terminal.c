/* A console shows bytes in its code page, and escape sequences as they are, until it is told
 * otherwise. Its settings belong to all the programs that share it, and outlive them. So they are
 * changed only when there is something to show, and put back by whoever changed them. */
#include "base/host/terminal.h"

#include "base/host/windows/win32.h"

#include <io.h>
#include <stdlib.h>

/* ENABLE_VIRTUAL_TERMINAL_PROCESSING, which older headers lack. */
enum { UNDERSTANDS_ESCAPES = 4 };

static SRWLOCK screen_lock = SRWLOCK_INIT;
static UINT earlier_code_page; /* 0 if we have not changed it */
static bool has_turned_on_escapes;

HANDLE handle_of_stream(FILE *stream) {
    int descriptor = _fileno(stream);
    return descriptor < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(descriptor);
}

bool is_console(HANDLE handle) {
    DWORD mode;
    return GetConsoleMode(handle, &mode);
}

static void restore_screen(void) {
    AcquireSRWLockExclusive(&screen_lock);
    if (earlier_code_page != 0)
        SetConsoleOutputCP(earlier_code_page);
    HANDLE screen = open_shared(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
    DWORD mode;
    if (has_turned_on_escapes && GetConsoleMode(screen, &mode))
        SetConsoleMode(screen, mode & ~(DWORD)UNDERSTANDS_ESCAPES);
    handle_close((FileHandle)screen);
    ReleaseSRWLockExclusive(&screen_lock);
}

static BOOL WINAPI restore_screen_on_event(DWORD event) {
    (void)event;
    restore_screen();
    return FALSE;
}

static void restore_screen_on_exit(void) {
    fflush(stdout);
    fflush(stderr);
    SetConsoleCtrlHandler(restore_screen_on_event, FALSE);
    restore_screen();
}

static void arrange_to_restore_screen(void) {
    static bool is_arranged;
    if (is_arranged)
        return;
    is_arranged = true;
    SetConsoleCtrlHandler(restore_screen_on_event, TRUE);
    atexit(restore_screen_on_exit);
}

/* Another copy of this program may have put the settings back, so each call looks again. */
bool prepare_console_screen(HANDLE handle) {
    DWORD mode;
    if (!GetConsoleMode(handle, &mode))
        return false;
    AcquireSRWLockExclusive(&screen_lock);
    arrange_to_restore_screen();
    UINT code_page = GetConsoleOutputCP();
    if (code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8))
        earlier_code_page = code_page;
    bool understands = mode & UNDERSTANDS_ESCAPES;
    if (!understands) {
        understands = SetConsoleMode(handle, mode | ENABLE_PROCESSED_OUTPUT | UNDERSTANDS_ESCAPES);
        has_turned_on_escapes |= understands;
    }
    ReleaseSRWLockExclusive(&screen_lock);
    return understands;
}

void terminal_prepare(FILE *stream) {
    prepare_console_screen(handle_of_stream(stream));
}

bool is_terminal(FILE *stream) {
    HANDLE handle = handle_of_stream(stream);
    return stream == stdin ? is_console(handle) : prepare_console_screen(handle);
}

/* Pipes have no identity, but Windows 10 can tell whether two handles are for one object. */
static bool are_same_object(HANDLE a, HANDLE b) {
    typedef void AnyFunction(void);
    typedef BOOL WINAPI HandleComparison(HANDLE first, HANDLE second);
    HMODULE library = GetModuleHandleW(L"kernelbase.dll");
    FARPROC found = library ? GetProcAddress(library, "CompareObjectHandles") : NULL;
    HandleComparison *compare = (HandleComparison *)(AnyFunction *)found;
    return a == b || (compare && compare(a, b));
}

bool standard_streams_are_joined(void) {
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    HANDLE error = GetStdHandle(STD_ERROR_HANDLE);
    if (are_same_object(output, error) || (is_console(output) && is_console(error)))
        return true;
    FileStatus of_output, of_error;
    if (!handle_status((FileHandle)output, &of_output) || !of_output.is_regular)
        return false;
    return handle_status((FileHandle)error, &of_error) && file_id_equal(of_output.id, of_error.id);
}

void write_error_from_handler(const char *text) {
    stream_write((FileHandle)GetStdHandle(STD_ERROR_HANDLE), text_span(text_of(text)));
}
