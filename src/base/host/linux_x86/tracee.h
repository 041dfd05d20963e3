/* What the files that implement debuggee.h with ptrace share.
 *
 * The kernel stops a traced thread whenever a signal is about to reach it, and at the events that
 * we ask for. waitpid says why it stopped, and ptrace looks at it and lets it go on. */
#ifndef BASE_HOST_LINUX_X86_TRACEE_H
#define BASE_HOST_LINUX_X86_TRACEE_H

#include "base/host/posix/posix.h"
#include "base/host/x86_debugger/debugger.h"

#include <sched.h>
#include <sys/ptrace.h>

/* The name of the file that a program runs from, which is only in memory. */
#define IMAGE_FILE_NAME "asm-run"

typedef enum ResumeMode { RESUME_RUN, RESUME_STEP } ResumeMode;

typedef struct SeenSignal {
    pid_t thread;
    int code; /* si_code */
    uint64_t address;
} SeenSignal;

struct Debuggee {
    Job *job;
    pid_t process;
    pid_t thread; /* the one that is stopped, or 0 */
    bool is_watched, will_step, takes_signals;
    bool has_threads;
    bool has_ended;
    int wait_status; /* once it has */
    int memory;      /* a descriptor of /proc/PID/mem, or -1 until it is needed */

    bool shares_processor;
    cpu_set_t processors; /* that it could use before that */

    CpuState cpu;
    bool is_32_bit;
    int64_t system_call; /* the number of the one that it is in or has just left, or -1 */

    SeenSignal signals[NSIG]; /* the latest of each number */
    CrashSignal crash;

    CodePatches patches;
    Bytes output;
};

/* The C libraries disagree on the type of `request`, and the last two are often numbers. */
#define PTRACE(request, thread, address, data)                                                     \
    ptrace(request, thread, (void *)(uintptr_t)(address), (void *)(uintptr_t)(data))

/* program.c: returns a descriptor that is closed on exec, or -1. */
int open_image_file(Span image);

/* tracee_signals.c */

void start_forwarding_signals(pid_t process);
void stop_forwarding_signals(void);
CrashSignal classify_signal(int number, const SeenSignal *seen);
bool is_fault_signal(int number);

/* tracee_affinity.c */

void share_one_processor(Debuggee *debuggee);

/* To a task that is not stepped; 0 is the calling thread. */
void give_back_processors(const Debuggee *debuggee, pid_t task);

/* tracee_events.c */

/* Lets the stopped thread go on, and deals with whatever happens until there is a stop to return.
 * If the breakpoints had to be taken out, that is STOP_ARRIVED at some other place. */
DebugStop resume_and_wait(Debuggee *debuggee, ResumeMode mode);

/* Returns false if there is nothing to wait for. */
bool wait_for_thread(pid_t wanted, pid_t *thread, int *status);

/* tracee_registers.c */

/* Returns false if they are not those of an x86. */
bool fetch_registers(Debuggee *debuggee);
void store_instruction_pointer(Debuggee *debuggee, uint64_t ip);

/* tracee_memory.c */

/* From the copy of the code that a new process has. */
void remove_breakpoints_from_child(Debuggee *debuggee, pid_t child);

/* If the stopped thread has just written to standard output or error, adds that to the output. */
void record_output(Debuggee *debuggee);

#endif
