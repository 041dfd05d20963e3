/* Letting a debuggee run, and dealing with each reason that it stops for.
 *
 * Every signal is passed on, so we need not know which have handlers. If one proves fatal, the
 * thread stops once more as it ends, with its registers and memory as the signal found them. */
#include "base/host/linux_x86/tracee.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* What PTRACE_O_TRACESYSGOOD makes of the stops on either side of a system call. */
enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

/* Results that no program sees: the kernel is about to make the call again. */
enum { FIRST_RESTART_RESULT = -516, LAST_RESTART_RESULT = -512 };

/* What to do about one stop. */
typedef struct StopVerdict {
    bool is_final;
    DebugStop stop;  /* if it is */
    int signal;      /* to deliver as the thread goes on */
    bool is_handled; /* the thread is not to be resumed */
} StopVerdict;

static StopVerdict stop_with(DebugStop stop) {
    return (StopVerdict){.is_final = true, .stop = stop};
}

bool wait_for_thread(pid_t wanted, pid_t *thread, int *status) {
    do {
        *thread = waitpid(wanted, status, __WALL | __WNOTHREAD);
    } while (*thread < 0 && errno == EINTR);
    return *thread > 0;
}

static void resume(Debuggee *debuggee, ResumeMode mode, int signal) {
    pid_t thread = debuggee->thread;
    debuggee->thread = 0;
    bool is_stepped = debuggee->will_step && thread == debuggee->process;
    if (!is_stepped)
        PTRACE(PTRACE_CONT, thread, 0, signal);
    else if (mode == RESUME_STEP)
        PTRACE(PTRACE_SINGLESTEP, thread, 0, signal);
    else
        PTRACE(PTRACE_SYSCALL, thread, 0, signal);
}

/* Signals */

static bool will_restart_system_call(const Debuggee *debuggee) {
    int64_t result = sign_extend(debuggee->cpu.general[0], debuggee->is_32_bit ? 4 : 8);
    return debuggee->system_call >= 0 && result >= FIRST_RESTART_RESULT &&
           result <= LAST_RESTART_RESULT;
}

static StopVerdict after_step(Debuggee *debuggee, int code) {
    fetch_registers(debuggee);
    if (code == SIGTRAP)
        return stop_with(STOP_IN_HANDLER);
    if (will_restart_system_call(debuggee))
        return (StopVerdict){0};
    record_output(debuggee);
    return stop_with(STOP_ARRIVED);
}

/* An int3 stops after its own byte. */
static bool has_hit_breakpoint(Debuggee *debuggee) {
    if (!debuggee->patches.breakpoints)
        return false;
    fetch_registers(debuggee);
    if (!is_breakpoint(debuggee->patches.breakpoints, debuggee->cpu.ip - 1))
        return false;
    store_instruction_pointer(debuggee, debuggee->cpu.ip - 1);
    return true;
}

static StopVerdict on_signal(Debuggee *debuggee, ResumeMode mode, int number) {
    siginfo_t info = {0};
    PTRACE(PTRACE_GETSIGINFO, debuggee->thread, 0, &info);
    if (number == SIGTRAP && debuggee->thread == debuggee->process) {
        bool is_int3 = info.si_code == SI_KERNEL;
        if (is_int3 && has_hit_breakpoint(debuggee))
            return stop_with(STOP_ARRIVED);
        if (!is_int3 && info.si_code > 0 && mode == RESUME_STEP)
            return after_step(debuggee, info.si_code);
    }
    debuggee->signals[number] =
        (SeenSignal){debuggee->thread, info.si_code, (uintptr_t)info.si_addr};
    return (StopVerdict){.signal = number};
}

/* Events */

static pid_t event_number(const Debuggee *debuggee) {
    unsigned long message = 0;
    PTRACE(PTRACE_GETEVENTMSG, debuggee->thread, 0, &message);
    return (pid_t)message;
}

/* When a signal kills the program, every thread comes here. */
static StopVerdict on_exit_event(Debuggee *debuggee) {
    int status = event_number(debuggee);
    bool is_last_look = !debuggee->has_threads;
    if (WIFSIGNALED(status)) {
        const SeenSignal *seen = &debuggee->signals[WTERMSIG(status)];
        is_last_look = seen->thread == debuggee->thread;
        if (is_last_look)
            debuggee->crash = classify_signal(WTERMSIG(status), seen);
    }
    if (!is_last_look)
        return (StopVerdict){0};
    fetch_registers(debuggee);
    debuggee->crash.is_in_system_call = debuggee->system_call >= 0;
    return stop_with(STOP_ENDING);
}

static bool is_thread_of_program(const Debuggee *debuggee, pid_t task) {
    return syscall(SYS_tgkill, debuggee->process, task, 0) == 0;
}

/* A new thread or process is traced from its start. Only threads stay so. */
static StopVerdict on_new_task(Debuggee *debuggee, unsigned event) {
    pid_t task = event_number(debuggee);
    give_back_processors(debuggee, task);
    bool shares_code = event != PTRACE_EVENT_FORK;
    bool loses_breakpoints = shares_code && debuggee->patches.breakpoints;
    if (loses_breakpoints)
        remove_breakpoints(debuggee);
    int status;
    if (is_thread_of_program(debuggee, task)) {
        debuggee->has_threads = true;
    } else if (wait_for_thread(task, &task, &status)) {
        remove_breakpoints_from_child(debuggee, task);
        PTRACE(PTRACE_DETACH, task, 0, 0);
    }
    if (!loses_breakpoints)
        return (StopVerdict){0};
    fetch_registers(debuggee);
    return stop_with(STOP_ARRIVED);
}

/* Either job control has stopped the program, or this is a new task's first stop. */
static StopVerdict on_stop_event(const Debuggee *debuggee, int number) {
    if (!is_thread_of_program(debuggee, debuggee->thread))
        PTRACE(PTRACE_DETACH, debuggee->thread, 0, 0);
    else if (number != SIGTRAP)
        PTRACE(PTRACE_LISTEN, debuggee->thread, 0, 0);
    else
        return (StopVerdict){0};
    return (StopVerdict){.is_handled = true};
}

static StopVerdict on_exec_event(Debuggee *debuggee) {
    give_back_processors(debuggee, debuggee->thread);
    PTRACE(PTRACE_DETACH, debuggee->thread, 0, 0);
    debuggee->thread = 0;
    debuggee->patches.breakpoints = NULL;
    return stop_with(STOP_GONE);
}

static StopVerdict on_stop(Debuggee *debuggee, ResumeMode mode, int status) {
    unsigned event = (unsigned)status >> 16;
    int number = WSTOPSIG(status);
    switch (event) {
    case PTRACE_EVENT_EXIT:
        return on_exit_event(debuggee);
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE:
        return on_new_task(debuggee, event);
    case PTRACE_EVENT_STOP:
        return on_stop_event(debuggee, number);
    case PTRACE_EVENT_EXEC:
        return on_exec_event(debuggee);
    default:
        break;
    }
    if (number != SYSTEM_CALL_STOP)
        return on_signal(debuggee, mode, number);
    fetch_registers(debuggee);
    record_output(debuggee);
    return (StopVerdict){0};
}

DebugStop resume_and_wait(Debuggee *debuggee, ResumeMode mode) {
    if (debuggee->thread != 0)
        resume(debuggee, mode, 0);
    pid_t thread;
    int status;
    while (wait_for_thread(debuggee->has_threads ? -1 : debuggee->process, &thread, &status)) {
        if (!WIFSTOPPED(status) && thread == debuggee->process) {
            debuggee->wait_status = status;
            break;
        }
        if (!WIFSTOPPED(status))
            continue;
        debuggee->thread = thread;
        StopVerdict verdict = on_stop(debuggee, mode, status);
        if (verdict.is_final)
            return verdict.stop;
        if (!verdict.is_handled)
            resume(debuggee, mode, verdict.signal);
    }
    debuggee->thread = 0;
    debuggee->patches.breakpoints = NULL;
    debuggee->has_ended = true;
    return STOP_GONE;
}

DebugStop debuggee_step(Debuggee *debuggee) {
    return resume_and_wait(debuggee, RESUME_STEP);
}

DebugStop run_freely(Debuggee *debuggee) {
    return resume_and_wait(debuggee, RESUME_RUN);
}

bool may_use_breakpoints(const Debuggee *debuggee) {
    return !debuggee->has_threads;
}

CodePatches *patches_of(Debuggee *debuggee) {
    return &debuggee->patches;
}

CrashSignal debuggee_crash(const Debuggee *debuggee) {
    return debuggee->crash;
}
