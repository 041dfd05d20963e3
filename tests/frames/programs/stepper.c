/* Traps after every instruction of the functions in shapes.asm, and has the system's unwinder walk
 * up to their caller. It must arrive with the stack pointer and registers that the caller had. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>

enum { TRAP_FLAG = 0x100, DEEPEST = 8 };

extern void (*shapes[])(void), (*traced_function)(void);
extern uintptr_t traced_stack;
extern int traced_argument;
extern char traced_return[];
void traced_call(void);

static unsigned steps, faults;

void leaf(void) {
}

static void judge(uintptr_t address, int is_right) {
    steps++;
    faults += !is_right;
    if (!is_right)
        printf("wrong at function + %#lx\n", (long)(address - (uintptr_t)traced_function));
}

#ifdef _WIN64
#include <windows.h>

static int unwinds(CONTEXT context) {
    for (int depth = 0; depth < DEEPEST && context.Rip != (uintptr_t)traced_return; depth++) {
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context.Rip, &base, NULL);
        if (!entry)
            return 0;
        RtlVirtualUnwind(0, base, context.Rip, entry, &context, &data, &frame, NULL);
    }
    return context.Rip == (uintptr_t)traced_return && context.Rsp == traced_stack &&
           context.Rbx == 0x1111 && context.Rbp == 0x2222 && context.R12 == 0x3333 &&
           context.Xmm6.Low == 0x6666 && context.Xmm15.Low == 0x6666;
}

static LONG WINAPI on_trap(EXCEPTION_POINTERS *exception) {
    CONTEXT *context = exception->ContextRecord;
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP)
        return EXCEPTION_CONTINUE_SEARCH;
    if (context->Rip != (uintptr_t)traced_return) {
        judge(context->Rip, unwinds(*context));
        context->EFlags |= TRAP_FLAG;
    }
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void catch_traps(void) {
    AddVectoredExceptionHandler(1, on_trap);
}
#else
#include <signal.h>
#include <unwind.h>

/* DWARF's numbers. */
#ifdef __x86_64__
enum { BX = 3, BP = 6, KEPT = 12, PC = REG_RIP };
#else
enum { BX = 3, BP = 5, KEPT = 6, PC = REG_EIP };
#endif

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *frame, void *is_right) {
    if (_Unwind_GetIP(frame) != (uintptr_t)traced_return)
        return _URC_NO_REASON;
    *(int *)is_right = _Unwind_GetCFA(frame) == traced_stack &&
                       _Unwind_GetGR(frame, BX) == 0x1111 && _Unwind_GetGR(frame, BP) == 0x2222 &&
                       _Unwind_GetGR(frame, KEPT) == 0x3333;
    return _URC_END_OF_STACK;
}

static void on_trap(int number, siginfo_t *details, void *context) {
    (void)number, (void)details;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    int is_right = 0;
    if (registers[PC] == (greg_t)traced_return) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    _Unwind_Backtrace(look_at_frame, &is_right);
    judge((uintptr_t)registers[PC], is_right);
}

static void catch_traps(void) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
}
#endif

int main(void) {
    catch_traps();
    for (int i = 0; (traced_function = shapes[i]); i++) {
        unsigned before = faults;
        for (traced_argument = 0; traced_argument < 3; traced_argument++)
            traced_call();
        if (faults > before)
            printf("in shape %d\n", i);
    }
    printf("%s steps, %u wrong\n", steps > 500 ? "over 500" : "too few", faults);
    return faults != 0;
}
