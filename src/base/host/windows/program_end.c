/* Windows has no signals, but C's numbers for them serve to say how a program has ended. */
#include "base/host/debuggee.h"
#include "base/host/program.h"
#include "base/host/windows/win32.h"

#include <signal.h>
#include <stdlib.h>

/* Only Ctrl-C ends a program there without its having crashed. */
void end_by_signal(int number) {
    (void)number;
    exit((int)CONTROL_C_EXIT); /* which puts the console's settings back */
}

const char *signal_description(int number) {
    switch (number) {
    case SIGINT:
        return "Interrupt";
    case SIGILL:
        return "Illegal instruction";
    case SIGFPE:
        return "Arithmetic exception";
    case SIGSEGV:
        return "Access violation";
    default:
        return "Aborted";
    }
}
