/* A thread's registers. A 32-bit thread's are in a WOW64_CONTEXT, which on a 32-bit host is the
 * same as a CONTEXT. */
#include "base/host/windows_x86/watch.h"

#ifdef _WIN64
#define GET_CONTEXT_32(thread, context) Wow64GetThreadContext(thread, context)
#define SET_CONTEXT_32(thread, context) Wow64SetThreadContext(thread, context)
#else
#define GET_CONTEXT_32(thread, context) GetThreadContext(thread, (CONTEXT *)(context))
#define SET_CONTEXT_32(thread, context) SetThreadContext(thread, (const CONTEXT *)(context))
#endif

/* 32-bit threads */

/* Under a 64-bit debugger a thread has two blocks, and the first word of one points to the other.
 */
static uint64_t block_of_32_bit_thread(const Debuggee *debuggee, const WatchedThread *thread) {
    uintptr_t block = (uintptr_t)thread->block;
    if (sizeof block == sizeof(uint64_t))
        ReadProcessMemory(debuggee->process, (const void *)block, &block, sizeof block, NULL);
    return block;
}

static CpuState read_32_bit_thread(const Debuggee *debuggee, const WatchedThread *thread) {
    WOW64_CONTEXT c = {.ContextFlags = WOW64_CONTEXT_FULL};
    GET_CONTEXT_32(thread->handle, &c);
    return (CpuState){
        .general = {c.Eax, c.Ecx, c.Edx, c.Ebx, c.Esp, c.Ebp, c.Esi, c.Edi},
        .ip = c.Eip,
        .flags = c.EFlags,
        .segments = {(WORD)c.SegEs, (WORD)c.SegCs, (WORD)c.SegSs, (WORD)c.SegDs, (WORD)c.SegFs,
                     (WORD)c.SegGs},
        .segment_bases[CPU_FS] = block_of_32_bit_thread(debuggee, thread),
    };
}

static void steer_32_bit_thread(HANDLE thread, const uint64_t *ip, uint32_t added_flags) {
    WOW64_CONTEXT context = {.ContextFlags = WOW64_CONTEXT_CONTROL};
    if (!GET_CONTEXT_32(thread, &context))
        return;
    if (ip)
        context.Eip = (DWORD)*ip;
    context.EFlags |= added_flags;
    SET_CONTEXT_32(thread, &context);
}

/* 64-bit threads, which only a 64-bit host has */

#ifdef _WIN64

static CpuState read_64_bit_thread(const WatchedThread *thread) {
    /* NOLINTNEXTLINE(misc-redundant-expression): each flag also has the processor's bit. */
    CONTEXT c = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER | CONTEXT_SEGMENTS};
    GetThreadContext(thread->handle, &c);
    return (CpuState){
        .general = {c.Rax, c.Rcx, c.Rdx, c.Rbx, c.Rsp, c.Rbp, c.Rsi, c.Rdi, c.R8, c.R9, c.R10,
                    c.R11, c.R12, c.R13, c.R14, c.R15},
        .ip = c.Rip,
        .flags = c.EFlags,
        .segments = {c.SegEs, c.SegCs, c.SegSs, c.SegDs, c.SegFs, c.SegGs},
        .segment_bases[CPU_GS] = thread->block,
    };
}

static void steer_64_bit_thread(HANDLE thread, const uint64_t *ip, uint32_t added_flags) {
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
    if (!GetThreadContext(thread, &context))
        return;
    if (ip)
        context.Rip = *ip;
    context.EFlags |= added_flags;
    SetThreadContext(thread, &context);
}

#else

#define read_64_bit_thread(thread) ((CpuState){0})
#define steer_64_bit_thread steer_32_bit_thread

#endif

/* Either */

CpuState read_thread(const Debuggee *debuggee, const WatchedThread *thread) {
    CpuState cpu =
        debuggee->is_32_bit ? read_32_bit_thread(debuggee, thread) : read_64_bit_thread(thread);
    cpu.flags &= ~(uint32_t)CPU_TRAP;
    return cpu;
}

/* `ip` is NULL to leave it where it is. */
static void steer(const Debuggee *debuggee, HANDLE thread, const uint64_t *ip,
                  uint32_t added_flags) {
    (debuggee->is_32_bit ? steer_32_bit_thread : steer_64_bit_thread)(thread, ip, added_flags);
}

void move_thread(const Debuggee *debuggee, const WatchedThread *thread, uint64_t ip) {
    steer(debuggee, thread->handle, &ip, 0);
}

void set_trap_flag(const Debuggee *debuggee, const WatchedThread *thread) {
    steer(debuggee, thread->handle, NULL, CPU_TRAP);
}

const CpuState *debuggee_cpu(const Debuggee *debuggee) {
    return &debuggee->cpu;
}

/* Floating-point and vector registers */

/* The processor's numbers for the parts of its state. */
enum { PART_YMM = 2, PART_MASKS = 5, PART_ZMM_HALVES = 6, PART_HIGH_VECTORS = 7 };

enum { WITH_XSTATE = 0x40 }; /* CONTEXT_XSTATE, which MinGW lacks */
enum { WIDE_CONTEXT_ROOM = 16384 };

/* A part that is missing from `used` is all zeros, and has not been saved. */
static const uint8_t *find_part(CONTEXT *context, DWORD64 used, unsigned part) {
    return used & ((DWORD64)1 << part) ? LocateXStateFeature(context, part, NULL) : NULL;
}

static void find_wide_parts(HANDLE thread, uint8_t *room, XsaveParts *parts) {
    CONTEXT *context;
    DWORD size = WIDE_CONTEXT_ROOM;
    DWORD64 wanted =
        1U << PART_YMM | 1U << PART_MASKS | 1U << PART_ZMM_HALVES | 1U << PART_HIGH_VECTORS;
    DWORD64 used;
    if (!InitializeContext(room, CONTEXT_CONTROL | WITH_XSTATE, &context, &size) ||
        !SetXStateFeaturesMask(context, wanted & GetEnabledXStateFeatures()) ||
        !GetThreadContext(thread, context) || !GetXStateFeaturesMask(context, &used))
        return;
    parts->ymm_halves = find_part(context, used, PART_YMM);
    parts->masks = find_part(context, used, PART_MASKS);
    parts->zmm_halves = find_part(context, used, PART_ZMM_HALVES);
    parts->high_vectors = find_part(context, used, PART_HIGH_VECTORS);
}

void debuggee_read_floats(Debuggee *debuggee, FloatState *floats) {
    HANDLE thread = debuggee->thread.handle;
    WOW64_CONTEXT narrow = {.ContextFlags = WOW64_CONTEXT_EXTENDED_REGISTERS};
    XsaveParts parts = {.legacy = narrow.ExtendedRegisters};
    if (debuggee->is_32_bit)
        GET_CONTEXT_32(thread, &narrow);
#ifdef _WIN64
    CONTEXT context = {.ContextFlags = CONTEXT_FLOATING_POINT};
    if (!debuggee->is_32_bit && GetThreadContext(thread, &context))
        parts.legacy = (const uint8_t *)&context.FltSave;
#endif
    uint8_t room[WIDE_CONTEXT_ROOM];
    find_wide_parts(thread, room, &parts);
    unpack_floats(&parts, floats);
}
