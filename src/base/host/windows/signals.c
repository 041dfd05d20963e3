/* Ctrl-C, or closing the console, calls its handlers on a new thread, from the latest to the first.
 * If none takes the event, the process ends. Ours only makes that wait for the writers. */
#include "base/host/signals.h"

#include "base/host/windows/win32.h"

/* Writers share it. The handler takes it for good. */
static SRWLOCK writing_lock = SRWLOCK_INIT;

void begin_whole_write(void) {
    AcquireSRWLockShared(&writing_lock);
}

void end_whole_write(void) {
    ReleaseSRWLockShared(&writing_lock);
}

static BOOL WINAPI wait_for_writers(DWORD event) {
    (void)event;
    AcquireSRWLockExclusive(&writing_lock);
    return FALSE;
}

void delay_fatal_signals(void) {
    static bool is_installed;
    if (!is_installed)
        is_installed = SetConsoleCtrlHandler(wait_for_writers, TRUE);
}
