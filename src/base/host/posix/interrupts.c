/* Ctrl-C is SIGINT. */
#include "base/host/interrupts.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t has_arrived;
static struct sigaction earlier_action;

static void note_interrupt(int number) {
    (void)number;
    has_arrived = true;
}

void catch_interrupts(void) {
    has_arrived = false;
    sigaction(SIGINT, NULL, &earlier_action);
    /* A shell has its background jobs ignore the signal, and they should go on doing so. */
    if (earlier_action.sa_handler == SIG_IGN)
        return;
    /* Without SA_RESTART, a system call that is waiting fails. */
    struct sigaction action = {.sa_handler = note_interrupt};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
}

void release_interrupts(void) {
    sigaction(SIGINT, &earlier_action, NULL);
}

bool was_interrupted(void) {
    return has_arrived;
}
