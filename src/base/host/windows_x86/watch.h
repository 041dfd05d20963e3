/* What the files that implement debuggee.h on Windows share.
 *
 * Whenever something happens that a debugger might care about, the system stops all of the
 * process's threads and sends an event. They stay stopped until the event is answered. */
#ifndef BASE_HOST_WINDOWS_X86_WATCH_H
#define BASE_HOST_WINDOWS_X86_WATCH_H

#include "base/host/windows/win32.h"
#include "base/host/x86_debugger/debugger.h"

/* How a 64-bit debugger sees the two traps in 32-bit code. */
enum { WOW64_SINGLE_STEP = 0x4000001e, WOW64_BREAKPOINT = 0x4000001f };

typedef struct WatchedThread {
    DWORD id;
    HANDLE handle;
    uint64_t block; /* its TEB, which fs or gs points to */
} WatchedThread;

typedef struct WatchedLibrary {
    uint64_t base;
    const char *path;
} WatchedLibrary;

struct Debuggee {
    Job *job;
    const char *folder, *path; /* that hold the program while it runs; NULL until they are made */
    HANDLE process;
    DWORD process_id;
    bool is_32_bit, takes_signals;
    bool has_started;
    bool is_exiting; /* its last event has come */
    bool has_ended;  /* and has been answered */
    DWORD exit_code;

    uint64_t base;                 /* of the program's image */
    uint64_t stack;                /* an address in the first thread's */
    VECTOR(WatchedThread) threads; /* the first stays first */
    VECTOR(WatchedLibrary) libraries;

    DWORD event_thread;   /* whose event has yet to be answered, or 0 */
    WatchedThread thread; /* the one that `cpu` is of */
    CpuState cpu;
    CrashSignal crash;
    DWORD fatal_exception; /* or 0 */
    bool was_interrupted;  /* by Ctrl-C, when the first thread was in this state: */
    CpuState interrupted_cpu;

    CodePatches patches;
    Bytes output; /* stays empty: Windows has no one call that all output goes through */
};

/* events.c */

/* Answers the waiting event, and deals with whatever happens until there is a stop to return. */
DebugStop continue_and_wait(Debuggee *debuggee, bool is_stepping);

/* exceptions.c */

CrashSignal classify_exception(const Debuggee *debuggee, const EXCEPTION_RECORD *exception);
ProcessEnd end_of_process(const Debuggee *debuggee);

/* registers.c */

CpuState read_thread(const Debuggee *debuggee, const WatchedThread *thread);
void move_thread(const Debuggee *debuggee, const WatchedThread *thread, uint64_t ip);

/* It then stops after one instruction. */
void set_trap_flag(const Debuggee *debuggee, const WatchedThread *thread);

#endif
