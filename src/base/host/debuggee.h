/* A program that runs as a child of this process, and is watched as a debugger would watch it.
 *
 * Its signals, handlers and children work as if it were not. Its threads are watched for crashes,
 * but only the first is ever stepped. */
#ifndef BASE_HOST_DEBUGGEE_H
#define BASE_HOST_DEBUGGEE_H

#include "base/bytes.h"
#include "base/host/cpu_state.h"

typedef struct Debuggee Debuggee;

typedef struct DebuggeeLaunch {
    Span image;
    const char *const *arguments; /* its name first, and NULL last */
    /* It then has the same addresses on every run, and its output is recorded. */
    bool will_step;
    /* Signals for this process go to it instead. Only one debuggee at a time may ask for this. */
    bool takes_signals;
} DebuggeeLaunch;

/* The program is left at its first instruction, and killed if the job ends before it does. Returns
 * NULL on failure, with errno set as by become_program. */
Debuggee *debuggee_start(Job *job, const DebuggeeLaunch *launch);

/* If the system forbids watching, the program runs all the same unless `will_step` is set, and only
 * debuggee_finish may be called. */
bool debuggee_is_watched(const Debuggee *debuggee);

/* Running */

typedef enum DebugStop {
    STOP_ARRIVED,    /* at the next instruction, or at a breakpoint */
    STOP_IN_HANDLER, /* in place of the step, a signal has called its handler */
    STOP_ENDING,     /* it can still be looked at, but will run no further */
    STOP_GONE,       /* it has ended unseen, or has turned into another program */
} DebugStop;

/* Addresses of instructions, in order. */
typedef VECTOR(uint64_t) Breakpoints;

bool is_breakpoint(const Breakpoints *breakpoints, uint64_t address);

DebugStop debuggee_step(Debuggee *debuggee);

/* Runs at least one instruction. With no breakpoints, it runs to its end. */
DebugStop debuggee_run_to(Debuggee *debuggee, const Breakpoints *breakpoints);

typedef enum CrashKind {
    CRASH_NONE,
    CRASH_UNMAPPED,   /* there is no memory at the address */
    CRASH_FORBIDDEN,  /* there is, but not for that use */
    CRASH_PROTECTION, /* the processor's general refusal, which gives no address */
    CRASH_STACK_FULL, /* only Windows tells this apart from CRASH_UNMAPPED */
    CRASH_DIVIDE,
    CRASH_FLOATING,
    CRASH_INSTRUCTION,
    CRASH_BREAKPOINT,
    CRASH_ABORT,
    CRASH_INTERRUPT, /* by the user, as with Ctrl-C */
} CrashKind;

typedef struct CrashSignal {
    CrashKind kind;
    uint64_t address;
    bool is_in_system_call;
} CrashSignal;

/* After STOP_ENDING: why. The registers are then those of the thread that it happened to. */
CrashSignal debuggee_crash(const Debuggee *debuggee);

typedef struct ProcessEnd {
    int exit_status; /* 128 plus the signal, if there is one */
    int signal;      /* that killed it, or 0 */
    bool is_fault;   /* that is one of the signals for a crash */
} ProcessEnd;

static inline ProcessEnd end_of_signal(int number, bool is_fault) {
    enum { STATUS_OF_SIGNAL = 128 };
    return (ProcessEnd){STATUS_OF_SIGNAL + number, number, is_fault};
}

/* Waits for the program to end, or with `kills` makes it. */
ProcessEnd debuggee_finish(Debuggee *debuggee, bool kills);

/* As in "Segmentation fault". */
const char *signal_description(int number);

/* Looking at a program that is stopped */

const CpuState *debuggee_cpu(const Debuggee *debuggee);
void debuggee_read_floats(Debuggee *debuggee, FloatState *floats);

/* Returns how many of the first bytes there are to read. */
size_t debuggee_read(Debuggee *debuggee, uint64_t address, void *to, size_t size);

/* More than this between two looks at the output is left out of it. */
enum { MOST_RECORDED_OUTPUT = 1 << 20 };

/* What it has written to its standard output and error. The caller may empty it. */
Bytes *debuggee_output(Debuggee *debuggee);

typedef enum RegionKind {
    REGION_OTHER,
    REGION_PROGRAM,
    REGION_LIBRARY,
    REGION_HEAP,
    REGION_STACK,
} RegionKind;

typedef struct MemoryRegion {
    uint64_t start, end;
    RegionKind kind;
    bool is_readable, is_writable, is_executable;
    const char *path; /* of a library */
    uint64_t file_offset;
} MemoryRegion;

typedef VECTOR(MemoryRegion) MemoryRegions;

/* Replaces the contents of `regions`, in order of address. */
void debuggee_list_regions(Debuggee *debuggee, MemoryRegions *regions);

#endif
