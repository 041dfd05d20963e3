/* Ctrl-C calls a handler on a thread of its own. Those who wait for input look at the flag. */
#include "base/host/interrupts.h"

#include "base/host/windows/win32.h"

static volatile LONG interrupt_has_arrived;

static BOOL WINAPI note_control_c(DWORD event) {
    if (event != CTRL_C_EVENT)
        return FALSE;
    InterlockedExchange(&interrupt_has_arrived, TRUE);
    return TRUE;
}

void catch_interrupts(void) {
    InterlockedExchange(&interrupt_has_arrived, FALSE);
    SetConsoleCtrlHandler(note_control_c, TRUE);
}

void release_interrupts(void) {
    SetConsoleCtrlHandler(note_control_c, FALSE);
}

bool was_interrupted(void) {
    return interrupt_has_arrived;
}
