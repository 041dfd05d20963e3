/* The signals that reach a debuggee: those sent to this process in its place, and what a fatal one
 * says about a crash. */
#include "base/host/linux_x86/tracee.h"

#include <errno.h>

static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

static struct sigaction old_actions[COUNT_OF(forwarded)];
static struct sigaction old_child_action;
static volatile sig_atomic_t recipient;

/* The terminal's keys signal the whole process group, so the program has those already. */
static void forward_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    bool is_from_keyboard = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (is_from_keyboard || info->si_pid == recipient)
        return;
    int reason = errno;
    kill(recipient, number);
    errno = reason;
}

void start_forwarding_signals(pid_t process) {
    recipient = process;
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        sigaction(forwarded[i], &action, &old_actions[i]);
    /* While SIGCHLD is ignored, a child's status is thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &old_child_action);
}

void stop_forwarding_signals(void) {
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        sigaction(forwarded[i], &old_actions[i], NULL);
    sigaction(SIGCHLD, &old_child_action, NULL);
}

bool is_fault_signal(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGTRAP || number == SIGABRT;
}

enum { ANY_FAULT_CODE = -1 };

/* The first row that fits applies. */
static const struct {
    int number, code;
    CrashKind kind;
} faults[] = {
    {SIGSEGV, SI_KERNEL, CRASH_PROTECTION},      {SIGSEGV, SEGV_MAPERR, CRASH_UNMAPPED},
    {SIGSEGV, ANY_FAULT_CODE, CRASH_FORBIDDEN},  {SIGBUS, BUS_ADRERR, CRASH_UNMAPPED},
    {SIGBUS, ANY_FAULT_CODE, CRASH_PROTECTION},  {SIGFPE, FPE_INTDIV, CRASH_DIVIDE},
    {SIGFPE, ANY_FAULT_CODE, CRASH_FLOATING},    {SIGILL, ANY_FAULT_CODE, CRASH_INSTRUCTION},
    {SIGTRAP, ANY_FAULT_CODE, CRASH_BREAKPOINT},
};

CrashSignal classify_signal(int number, const SeenSignal *seen) {
    if (number == SIGINT || number == SIGQUIT)
        return (CrashSignal){.kind = CRASH_INTERRUPT};
    if (number == SIGABRT)
        return (CrashSignal){.kind = CRASH_ABORT};
    bool is_from_processor = seen->code > 0;
    for (size_t i = 0; i < COUNT_OF(faults) && is_from_processor; i++) {
        bool has_code = faults[i].code == seen->code || faults[i].code == ANY_FAULT_CODE;
        if (faults[i].number == number && has_code)
            return (CrashSignal){faults[i].kind, .address = seen->address};
    }
    return (CrashSignal){.kind = CRASH_NONE};
}
