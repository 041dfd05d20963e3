/* Counts the threads that are writing, so that a handler can wait until there are none. */
#include "base/host/signals.h"

#include "base/host/debuggee.h"
#include "base/host/posix/posix.h"
#include "base/host/program.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_uint writer_count;
static atomic_bool process_is_ending;

static _Noreturn void wait_for_process_to_end(void) {
    for (;;)
        pause();
}

void begin_write(sigset_t *saved_mask) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, saved_mask);
    writer_count++;
    if (process_is_ending) {
        writer_count--;
        wait_for_process_to_end();
    }
}

void end_write(const sigset_t *saved_mask) {
    writer_count--;
    pthread_sigmask(SIG_SETMASK, saved_mask, NULL);
}

void prepare_to_end_process(void) {
    enum { POLL_NANOSECONDS = 1000000 };
    bool was_ending = atomic_exchange(&process_is_ending, true);
    if (was_ending)
        wait_for_process_to_end();
    while (writer_count > 0)
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
}

void end_by_signal(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

const char *signal_description(int number) {
    return strsignal(number);
}

/* The signal that is raised here arrives when the handler returns. */
static void end_after_writes(int number) {
    prepare_to_end_process();
    end_by_signal(number);
}

void delay_fatal_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ};
    struct sigaction action = {.sa_handler = end_after_writes};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction current;
        sigaction(numbers[i], NULL, &current);
        if (current.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
}
