/* Letting a debuggee run, and dealing with each event that it stops for.
 *
 * An exception is sent to us twice: before the program's own handlers see it, and again if none of
 * them deals with it. Only the second is a crash. */
#include "base/host/windows_x86/watch.h"

/* What to do about one event. */
typedef struct EventVerdict {
    bool is_final;
    DebugStop stop;      /* if it is */
    bool is_for_program; /* an exception, which its handlers are to see */
} EventVerdict;

static EventVerdict stop_with(DebugStop stop) {
    return (EventVerdict){.is_final = true, .stop = stop};
}

/* Threads and libraries */

static void add_thread(Debuggee *debuggee, HANDLE handle, const void *block) {
    WatchedThread thread = {debuggee->event_thread, handle, (uintptr_t)block};
    VECTOR_PUSH(debuggee->job, &debuggee->threads, thread);
}

static WatchedThread *thread_of_event(const Debuggee *debuggee) {
    FOR_EACH (WatchedThread, thread, &debuggee->threads)
        if (thread->id == debuggee->event_thread)
            return thread;
    return debuggee->threads.items;
}

static void remove_thread(Debuggee *debuggee) {
    WatchedThread *thread = thread_of_event(debuggee);
    if (thread == debuggee->threads.items)
        return;
    *thread = VECTOR_LAST(&debuggee->threads);
    debuggee->threads.count--;
}

static void look_at(Debuggee *debuggee, const WatchedThread *thread) {
    debuggee->thread = *thread;
    debuggee->cpu = read_thread(debuggee, thread);
}

static void add_library(Debuggee *debuggee, const LOAD_DLL_DEBUG_INFO *loaded) {
    enum { LONGEST_PATH = 1024 };
    if (!loaded->hFile)
        return;
    wchar_t wide[LONGEST_PATH];
    DWORD length = GetFinalPathNameByHandleW(loaded->hFile, wide, LONGEST_PATH, 0);
    CloseHandle(loaded->hFile);
    char *path = length > 0 && length < LONGEST_PATH ? utf8_from_wide(wide) : NULL;
    if (!path)
        return;
    job_defer(debuggee->job, free, path);
    WatchedLibrary library = {(uintptr_t)loaded->lpBaseOfDll, path};
    VECTOR_PUSH(debuggee->job, &debuggee->libraries, library);
}

/* Exceptions */

static bool has_int3_at(Debuggee *debuggee, uint64_t address) {
    uint8_t byte = 0;
    debuggee_read(debuggee, address, &byte, sizeof byte);
    return byte == OPCODE_INT3;
}

/* Another thread must run on past the breakpoints. It may also have hit one that is now gone. */
static EventVerdict on_breakpoint(Debuggee *debuggee, uint64_t address) {
    const WatchedThread *thread = thread_of_event(debuggee);
    const Breakpoints *breakpoints = debuggee->patches.breakpoints;
    bool is_ours = breakpoints && is_breakpoint(breakpoints, address);
    bool is_first_thread = thread == debuggee->threads.items;
    if (!is_ours && (is_first_thread || has_int3_at(debuggee, address))) {
        bool is_from_loader = !debuggee->has_started;
        return (EventVerdict){.is_for_program = !is_from_loader};
    }
    move_thread(debuggee, thread, address);
    if (!is_ours)
        return (EventVerdict){0};
    if (!is_first_thread)
        remove_breakpoints(debuggee);
    look_at(debuggee, debuggee->threads.items);
    return stop_with(STOP_ARRIVED);
}

static EventVerdict on_crash(Debuggee *debuggee, const EXCEPTION_RECORD *exception) {
    look_at(debuggee, thread_of_event(debuggee));
    debuggee->fatal_exception = exception->ExceptionCode;
    debuggee->crash = classify_exception(debuggee, exception);
    if (debuggee->crash.kind == CRASH_BREAKPOINT)
        debuggee->cpu.ip = (uintptr_t)exception->ExceptionAddress + 1;
    return stop_with(STOP_ENDING);
}

/* Ctrl-C comes on a new thread, whose usual answer is to end the others. */
static EventVerdict on_interrupt(Debuggee *debuggee) {
    debuggee->was_interrupted = true;
    debuggee->interrupted_cpu = read_thread(debuggee, debuggee->threads.items);
    return (EventVerdict){.is_for_program = true};
}

static EventVerdict on_exception(Debuggee *debuggee, const EXCEPTION_DEBUG_INFO *event,
                                 bool is_stepping) {
    const EXCEPTION_RECORD *exception = &event->ExceptionRecord;
    /* With a full stack, the search for a handler may itself kill the process. */
    if (!event->dwFirstChance || exception->ExceptionCode == EXCEPTION_STACK_OVERFLOW)
        return on_crash(debuggee, exception);
    switch (exception->ExceptionCode) {
    case EXCEPTION_BREAKPOINT:
    case WOW64_BREAKPOINT:
        return on_breakpoint(debuggee, (uintptr_t)exception->ExceptionAddress);
    case EXCEPTION_SINGLE_STEP:
    case WOW64_SINGLE_STEP:
        if (!is_stepping || thread_of_event(debuggee) != debuggee->threads.items)
            break;
        look_at(debuggee, debuggee->threads.items);
        return stop_with(STOP_ARRIVED);
    case DBG_CONTROL_C:
    case DBG_CONTROL_BREAK:
        return on_interrupt(debuggee);
    case EXCEPTION_INVALID_HANDLE: /* raised only because there is a debugger */
        return (EventVerdict){0};
    default:
        break;
    }
    return (EventVerdict){.is_for_program = true};
}

/* Events */

static EventVerdict on_creation(Debuggee *debuggee, const CREATE_PROCESS_DEBUG_INFO *created) {
    if (created->hFile)
        CloseHandle(created->hFile);
    debuggee->base = (uintptr_t)created->lpBaseOfImage;
    add_thread(debuggee, created->hThread, created->lpThreadLocalBase);
    return stop_with(STOP_ARRIVED);
}

static EventVerdict on_last_event(Debuggee *debuggee, DWORD code) {
    debuggee->exit_code = code;
    debuggee->is_exiting = true;
    if (code != CONTROL_C_EXIT || !debuggee->was_interrupted)
        return (EventVerdict){0};
    debuggee->cpu = debuggee->interrupted_cpu;
    debuggee->crash = (CrashSignal){.kind = CRASH_INTERRUPT};
    return stop_with(STOP_ENDING);
}

static EventVerdict on_event(Debuggee *debuggee, const DEBUG_EVENT *event, bool is_stepping) {
    switch (event->dwDebugEventCode) {
    case EXCEPTION_DEBUG_EVENT:
        return on_exception(debuggee, &event->u.Exception, is_stepping);
    case CREATE_PROCESS_DEBUG_EVENT:
        return on_creation(debuggee, &event->u.CreateProcessInfo);
    case EXIT_PROCESS_DEBUG_EVENT:
        return on_last_event(debuggee, event->u.ExitProcess.dwExitCode);
    case CREATE_THREAD_DEBUG_EVENT:
        add_thread(debuggee, event->u.CreateThread.hThread,
                   event->u.CreateThread.lpThreadLocalBase);
        break;
    case EXIT_THREAD_DEBUG_EVENT:
        remove_thread(debuggee);
        break;
    case LOAD_DLL_DEBUG_EVENT:
        add_library(debuggee, &event->u.LoadDll);
        break;
    default:
        break;
    }
    return (EventVerdict){0};
}

static void answer_event(Debuggee *debuggee, DWORD answer) {
    if (debuggee->event_thread != 0)
        ContinueDebugEvent(debuggee->process_id, debuggee->event_thread, answer);
    debuggee->event_thread = 0;
}

DebugStop continue_and_wait(Debuggee *debuggee, bool is_stepping) {
    answer_event(debuggee, DBG_CONTINUE);
    DEBUG_EVENT event;
    while (!debuggee->is_exiting && WaitForDebugEvent(&event, INFINITE)) {
        debuggee->event_thread = event.dwThreadId;
        EventVerdict verdict = on_event(debuggee, &event, is_stepping);
        if (verdict.is_final)
            return verdict.stop;
        answer_event(debuggee, verdict.is_for_program ? DBG_EXCEPTION_NOT_HANDLED : DBG_CONTINUE);
    }
    debuggee->patches.breakpoints = NULL;
    debuggee->has_ended = true;
    return STOP_GONE;
}

DebugStop debuggee_step(Debuggee *debuggee) {
    set_trap_flag(debuggee, debuggee->threads.items);
    return continue_and_wait(debuggee, true);
}

DebugStop run_freely(Debuggee *debuggee) {
    return continue_and_wait(debuggee, false);
}

/* The system has threads of its own in every process, but they keep to its own code. */
bool may_use_breakpoints(const Debuggee *debuggee) {
    (void)debuggee;
    return true;
}

CodePatches *patches_of(Debuggee *debuggee) {
    return &debuggee->patches;
}

CrashSignal debuggee_crash(const Debuggee *debuggee) {
    return debuggee->crash;
}
