/* What the code of an exception says about a crash. A process that dies of one has that code as its
 * exit status. */
#include "base/host/windows_x86/watch.h"

#include <signal.h>

typedef struct KnownException {
    DWORD code;
    CrashKind kind;
    int signal; /* the nearest that C has */
} KnownException;

static const KnownException known_exceptions[] = {
    {EXCEPTION_ACCESS_VIOLATION, CRASH_UNMAPPED, SIGSEGV},
    {EXCEPTION_IN_PAGE_ERROR, CRASH_UNMAPPED, SIGSEGV},
    {EXCEPTION_GUARD_PAGE, CRASH_UNMAPPED, SIGSEGV},
    {EXCEPTION_STACK_OVERFLOW, CRASH_STACK_FULL, SIGSEGV},
    {EXCEPTION_DATATYPE_MISALIGNMENT, CRASH_PROTECTION, SIGSEGV},
    {EXCEPTION_PRIV_INSTRUCTION, CRASH_PROTECTION, SIGILL},
    {EXCEPTION_ILLEGAL_INSTRUCTION, CRASH_INSTRUCTION, SIGILL},
    {0xc000001e /* STATUS_INVALID_LOCK_SEQUENCE */, CRASH_INSTRUCTION, SIGILL},
    {EXCEPTION_BREAKPOINT, CRASH_BREAKPOINT, SIGABRT},
    {WOW64_BREAKPOINT, CRASH_BREAKPOINT, SIGABRT},
    {EXCEPTION_INT_DIVIDE_BY_ZERO, CRASH_DIVIDE, SIGFPE},
    {EXCEPTION_INT_OVERFLOW, CRASH_DIVIDE, SIGFPE},
    {EXCEPTION_FLT_DENORMAL_OPERAND, CRASH_FLOATING, SIGFPE},
    {EXCEPTION_FLT_DIVIDE_BY_ZERO, CRASH_FLOATING, SIGFPE},
    {EXCEPTION_FLT_INEXACT_RESULT, CRASH_FLOATING, SIGFPE},
    {EXCEPTION_FLT_INVALID_OPERATION, CRASH_FLOATING, SIGFPE},
    {EXCEPTION_FLT_OVERFLOW, CRASH_FLOATING, SIGFPE},
    {EXCEPTION_FLT_STACK_CHECK, CRASH_FLOATING, SIGFPE},
    {EXCEPTION_FLT_UNDERFLOW, CRASH_FLOATING, SIGFPE},
    {STATUS_FLOAT_MULTIPLE_FAULTS, CRASH_FLOATING, SIGFPE},
    {STATUS_FLOAT_MULTIPLE_TRAPS, CRASH_FLOATING, SIGFPE},
};

/* Any other has been raised on purpose, as for a corrupt heap. */
static KnownException look_up_exception(DWORD code) {
    for (size_t i = 0; i < COUNT_OF(known_exceptions); i++)
        if (known_exceptions[i].code == code)
            return known_exceptions[i];
    return (KnownException){code, CRASH_ABORT, SIGABRT};
}

/* A general protection fault comes as an access violation at the last address. */
CrashSignal classify_exception(const Debuggee *debuggee, const EXCEPTION_RECORD *exception) {
    enum { ADDRESS_PARAMETER = 1 };
    CrashKind kind = look_up_exception(exception->ExceptionCode).kind;
    if (kind == CRASH_STACK_FULL)
        return (CrashSignal){kind, .address = debuggee->cpu.general[CPU_STACK_POINTER]};
    if (kind != CRASH_UNMAPPED)
        return (CrashSignal){.kind = kind};
    uint64_t last_address = debuggee->is_32_bit ? UINT32_MAX : UINT64_MAX;
    uint64_t address = exception->ExceptionInformation[ADDRESS_PARAMETER] & last_address;
    if (address == last_address && debuggee->cpu.ip != address)
        return (CrashSignal){.kind = CRASH_PROTECTION};
    return (CrashSignal){kind, .address = address};
}

ProcessEnd end_of_process(const Debuggee *debuggee) {
    DWORD code = debuggee->exit_code;
    if (debuggee->fatal_exception)
        return (ProcessEnd){(int)code, look_up_exception(code).signal, .is_fault = true};
    return (ProcessEnd){(int)code, .signal = code == CONTROL_C_EXIT ? SIGINT : 0};
}
