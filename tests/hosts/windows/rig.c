/* Sets up what a shell on Linux cannot, for the tests of asm.exe.
 *
 *     rig run LINE                    runs a command line just as it is written
 *     rig hold FILE SHARING MS LINE   and holds a file open for the first milliseconds of that
 *     rig beside PROGRAM LINE         or keeps a program running for all of it
 *     rig console KEYS LINE           or gives it a new console, and then prints what that shows
 *
 * The keys are typed once the screen shows a `>`. Among them, ^ is the up arrow and ! is Ctrl-C.
 * The exit status is the command's. */
#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

enum { RIG_FAILED = 99, OLD_CODE_PAGE = 437, PATIENCE = 60000, PAUSE = 10, ROWS = 12 };

static void require(BOOL is_done, const char *what) {
    if (is_done)
        return;
    printf("rig: cannot %s: error %lu\n", what, GetLastError());
    exit(RIG_FAILED);
}

static HANDLE start(wchar_t *line, DWORD flags, HANDLE input, HANDLE output) {
    STARTUPINFOW streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = input,
                            .hStdOutput = output,
                            .hStdError = output};
    PROCESS_INFORMATION child;
    require(CreateProcessW(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &streams, &child),
            "start the command");
    return child.hProcess;
}

static HANDLE start_plainly(wchar_t *line, DWORD flags) {
    return start(line, flags, GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE));
}

static int finish(HANDLE child) {
    if (WaitForSingleObject(child, PATIENCE) != WAIT_OBJECT_0)
        TerminateProcess(child, RIG_FAILED);
    DWORD status;
    require(GetExitCodeProcess(child, &status), "get the status");
    return (int)status;
}

static int run_holding(const wchar_t *path, DWORD sharing, DWORD milliseconds, wchar_t *line) {
    HANDLE file = CreateFileW(path, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    require(file != INVALID_HANDLE_VALUE, "open the file");
    HANDLE child = start_plainly(line, 0);
    WaitForSingleObject(child, milliseconds);
    CloseHandle(file);
    return finish(child);
}

static int run_beside(wchar_t *program, wchar_t *line) {
    HANDLE other = start_plainly(program, 0);
    int status = finish(start_plainly(line, 0));
    require(WaitForSingleObject(other, 0) == WAIT_TIMEOUT, "keep the program running");
    TerminateProcess(other, 0);
    finish(other);
    return status;
}

/* A console */

static HANDLE open_console(const wchar_t *name) {
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE handle =
        CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                    &inherited, OPEN_EXISTING, 0, NULL);
    require(handle != INVALID_HANDLE_VALUE, "open the console");
    return handle;
}

/* In UTF-8, without the spaces at its end. */
static const char *row_of(HANDLE screen, int row) {
    enum { COLUMNS = 80 };
    static char text[4 * COLUMNS];
    wchar_t wide[COLUMNS + 1];
    DWORD length;
    require(ReadConsoleOutputCharacterW(screen, wide, COLUMNS, (COORD){0, (SHORT)row}, &length),
            "read the screen");
    while (length > 0 && wide[length - 1] == L' ')
        length--;
    wide[length] = L'\0';
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
    return text;
}

static void wait_for_prompt(HANDLE screen, HANDLE child) {
    for (int waited = 0; waited < PATIENCE; waited += PAUSE) {
        for (int row = 0; row < ROWS; row++) {
            if (strchr(row_of(screen, row), '>'))
                return;
        }
        if (WaitForSingleObject(child, PAUSE) != WAIT_TIMEOUT)
            return;
    }
}

static void type_key(HANDLE keyboard, wchar_t key) {
    if (key == L'!') {
        require(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0), "type Ctrl-C");
        return;
    }
    INPUT_RECORD event = {.EventType = KEY_EVENT, .Event.KeyEvent.wRepeatCount = 1};
    if (key == L'^')
        event.Event.KeyEvent.wVirtualKeyCode = VK_UP;
    else
        event.Event.KeyEvent.uChar.UnicodeChar = key;
    for (int is_down = 1; is_down >= 0; is_down--) {
        DWORD count;
        event.Event.KeyEvent.bKeyDown = is_down;
        require(WriteConsoleInputW(keyboard, &event, 1, &count), "type a key");
    }
}

static BOOL WINAPI ignore_event(DWORD event) {
    (void)event;
    return TRUE;
}

static int run_on_console(const wchar_t *keys, wchar_t *line) {
    HANDLE keyboard = open_console(L"CONIN$");
    HANDLE screen = open_console(L"CONOUT$");
    SetConsoleCtrlHandler(NULL, FALSE); /* a shell's background job ignores Ctrl-C */
    SetConsoleCtrlHandler(ignore_event, TRUE);
    SetConsoleOutputCP(OLD_CODE_PAGE);
    DWORD mode_before, mode_after;
    GetConsoleMode(screen, &mode_before);

    HANDLE child = start(line, 0, keyboard, screen);
    if (*keys != L'\0')
        wait_for_prompt(screen, child);
    for (; *keys != L'\0'; keys++)
        type_key(keyboard, *keys);
    int status = finish(child);

    for (int row = 0; row < ROWS; row++)
        puts(row_of(screen, row));
    CONSOLE_CURSOR_INFO cursor;
    GetConsoleCursorInfo(screen, &cursor);
    GetConsoleMode(screen, &mode_after);
    require(mode_after == mode_before && GetConsoleOutputCP() == OLD_CODE_PAGE && cursor.bVisible,
            "find the console as it was");
    return status;
}

/* The rig starts again in a console that nothing else uses, and that has no window. */
static int run_in_new_console(const wchar_t *keys, wchar_t *line) {
    const wchar_t *mark = L"RIG_HAS_CONSOLE";
    if (GetEnvironmentVariableW(mark, NULL, 0) > 0)
        return run_on_console(keys, line);
    SetEnvironmentVariableW(mark, L"1");
    return finish(start_plainly(GetCommandLineW(), CREATE_NO_WINDOW));
}

int wmain(int count, wchar_t **words) {
    _setmode(_fileno(stdout), _O_BINARY);
    wchar_t *line = words[count - 1];
    if (count == 3 && wcscmp(words[1], L"run") == 0)
        return finish(start_plainly(line, 0));
    if (count == 6 && wcscmp(words[1], L"hold") == 0)
        return run_holding(words[2], wcstoul(words[3], NULL, 0), wcstoul(words[4], NULL, 0), line);
    if (count == 4 && wcscmp(words[1], L"beside") == 0)
        return run_beside(words[2], line);
    if (count == 4 && wcscmp(words[1], L"console") == 0)
        return run_in_new_console(words[2], line);
    return RIG_FAILED;
}
