/* Starting a debuggee, and seeing it end. Windows runs only what is in a file, so the program is
 * written to a temporary folder. That is a new one, since its folder is searched first for DLLs. */
#include "base/host/output.h"
#include "base/host/program.h"
#include "base/host/windows_x86/watch.h"

#include <errno.h>

bool can_run_natively(AsmFormat format) {
    bool is_64_bit_host = sizeof(void *) == sizeof(uint64_t);
    return format == ASM_FORMAT_WIN32 || (format == ASM_FORMAT_WIN64 && is_64_bit_host);
}

/* A debugger of this process does not stop it from having a debuggee of its own. */
Supervisor find_supervisor(void) {
    return SUPERVISOR_NONE;
}

void become_program(Span image, const char *const *arguments) {
    (void)image;
    (void)arguments;
    errno = ENOEXEC;
}

/* The file */

/* Makes a string from wide.c last as long as the job. */
static void *keep(Job *job, void *string) {
    if (!string)
        job_abandon(job, ASM_OUT_OF_MEMORY);
    job_defer(job, free, string);
    return string;
}

static bool make_folder(Debuggee *debuggee) {
    Job *job = debuggee->job;
    wchar_t wide_parent[MAX_PATH + 1];
    if (!GetTempPathW(COUNT_OF(wide_parent), wide_parent))
        return false;
    const char *parent = keep(job, utf8_from_wide(wide_parent));
    for (unsigned number = 0;; number++) {
        Text folder =
            text_format(&job->arena, "%sasm-run-%lu-%u", parent, GetCurrentProcessId(), number);
        if (CreateDirectoryW(keep(job, wide_from_utf8(folder.data)), NULL)) {
            debuggee->folder = folder.data;
            return true;
        }
        if (GetLastError() != ERROR_ALREADY_EXISTS)
            return false;
    }
}

/* Its name is always the same: Windows would take one such as setup.exe for an installer. */
static bool write_program(Debuggee *debuggee, Span image) {
    if (!make_folder(debuggee)) {
        set_errno_from_windows();
        return false;
    }
    debuggee->path = text_format(&debuggee->job->arena, "%s\\program.exe", debuggee->folder).data;
    return file_write(debuggee->path, (FileContents){&image, 1, FILE_EXECUTABLE});
}

/* The file stays locked for a moment after its process has ended. */
static void delete_program(const Debuggee *debuggee) {
    enum { ATTEMPTS = 50, PAUSE_MILLISECONDS = 10 };
    wchar_t *path = debuggee->path ? wide_from_utf8(debuggee->path) : NULL;
    for (unsigned i = 0; path && i < ATTEMPTS; i++) {
        if (DeleteFileW(path) || GetLastError() == ERROR_FILE_NOT_FOUND)
            break;
        Sleep(PAUSE_MILLISECONDS);
    }
    free(path);
    wchar_t *folder = debuggee->folder ? wide_from_utf8(debuggee->folder) : NULL;
    if (folder)
        RemoveDirectoryW(folder);
    free(folder);
}

/* The process */

/* A program gets one string, which its C library splits. There a backslash is special only in a
 * run of them that ends at a quote. */
static void append_argument(Job *job, Bytes *line, const char *argument) {
    if (argument[0] != '\0' && !strpbrk(argument, " \t\n\"")) {
        bytes_append_text(job, line, text_of(argument));
        return;
    }
    VECTOR_PUSH(job, line, '"');
    for (const char *at = argument; *at; at++) {
        char after_run = at[strspn(at, "\\")];
        bool is_special = *at == '"' || (*at == '\\' && (after_run == '"' || after_run == '\0'));
        if (is_special)
            VECTOR_PUSH(job, line, '\\');
        VECTOR_PUSH(job, line, (uint8_t)*at);
    }
    VECTOR_PUSH(job, line, '"');
}

static wchar_t *command_line_of(Job *job, const char *const *arguments) {
    Bytes line = {0};
    for (size_t i = 0; arguments[i]; i++) {
        append_argument(job, &line, arguments[i]);
        VECTOR_PUSH(job, &line, arguments[i + 1] ? ' ' : '\0');
    }
    return keep(job, wide_from_utf8((const char *)line.items));
}

/* Ctrl-C reaches every process on the console, so the program has it already. */
static BOOL WINAPI leave_keys_to_program(DWORD event) {
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

/* The program inherits the last two. Without them, a debuggee gets a much slower heap, and a
 * missing DLL is reported in a window. */
static void take_over_process(Debuggee *debuggee) {
    debuggee->takes_signals = true;
    SetConsoleCtrlHandler(leave_keys_to_program, TRUE);
    SetEnvironmentVariableW(L"_NO_DEBUG_HEAP", L"1");
    SetErrorMode(SEM_FAILCRITICALERRORS);
}

static bool create_process(Debuggee *debuggee, const DebuggeeLaunch *launch) {
    Job *job = debuggee->job;
    const wchar_t *path = keep(job, wide_from_utf8(debuggee->path));
    wchar_t *command_line = command_line_of(job, launch->arguments);
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION created;
    if (!CreateProcessW(path, command_line, NULL, NULL, TRUE, DEBUG_ONLY_THIS_PROCESS, NULL, NULL,
                        &startup, &created)) {
        set_errno_from_windows();
        return false;
    }
    CloseHandle(created.hThread);
    debuggee->process = created.hProcess;
    debuggee->process_id = created.dwProcessId;
    return true;
}

/* The first event is the process's creation. Its DLLs are loaded after that. */
static bool run_to_entry_point(Debuggee *debuggee, uint32_t entry) {
    if (continue_and_wait(debuggee, false) == STOP_ARRIVED) {
        uint64_t address = debuggee->base + entry;
        debuggee->has_started =
            debuggee_run_to(debuggee, &(Breakpoints){&address, 1, 1}) == STOP_ARRIVED;
    }
    if (!debuggee->has_started) {
        bool lacks_import = debuggee->exit_code == STATUS_DLL_NOT_FOUND ||
                            debuggee->exit_code == STATUS_ENTRYPOINT_NOT_FOUND;
        errno = lacks_import ? ENOENT : ENOEXEC;
        return false;
    }
    debuggee->stack = debuggee->cpu.general[CPU_STACK_POINTER];
    return true;
}

static void release_debuggee(void *resource) {
    Debuggee *debuggee = resource;
    if (debuggee->process) {
        debuggee_finish(debuggee, true);
        CloseHandle(debuggee->process);
    }
    if (debuggee->takes_signals)
        SetConsoleCtrlHandler(leave_keys_to_program, FALSE);
    delete_program(debuggee);
}

/* Offsets in an image: of that of its headers, and of these fields from there. */
enum { HEADERS_OFFSET_AT = 0x3c, MACHINE_AT = 4, ENTRY_POINT_AT = 40 };

Debuggee *debuggee_start(Job *job, const DebuggeeLaunch *launch) {
    const uint8_t *image = launch->image.data;
    const uint8_t *headers = image + load_le(image + HEADERS_OFFSET_AT, sizeof(DWORD));
    Debuggee *debuggee = ARENA_NEW(&job->arena, Debuggee);
    debuggee->job = job;
    debuggee->patches.job = job;
    debuggee->is_32_bit = load_le(headers + MACHINE_AT, sizeof(WORD)) == IMAGE_FILE_MACHINE_I386;
    job_defer(job, release_debuggee, debuggee);
    if (launch->takes_signals)
        take_over_process(debuggee);
    if (!write_program(debuggee, launch->image) || !create_process(debuggee, launch))
        return NULL;
    uint32_t entry = (uint32_t)load_le(headers + ENTRY_POINT_AT, sizeof(DWORD));
    return run_to_entry_point(debuggee, entry) ? debuggee : NULL;
}

bool debuggee_is_watched(const Debuggee *debuggee) {
    (void)debuggee;
    return true;
}

/* After a crash the system would only offer to report it. */
ProcessEnd debuggee_finish(Debuggee *debuggee, bool kills) {
    if ((kills || debuggee->fatal_exception) && !debuggee->has_ended)
        TerminateProcess(debuggee->process, debuggee->fatal_exception);
    while (!debuggee->has_ended)
        continue_and_wait(debuggee, false);
    WaitForSingleObject(debuggee->process, INFINITE);
    return end_of_process(debuggee);
}
