/* A debuggee's registers. The kernel lays them out for the program's mode, not for ours, so they
 * are read by offset rather than through the host's own structures. */
#include "base/host/linux_x86/tracee.h"

#include <sys/uio.h>

/* The sets of registers, by the types of their notes in a core file. */
enum { SET_GENERAL = 1, SET_FXSAVE = 2, SET_XSAVE = 0x202, SET_FXSAVE_32 = 0x46e62b7f };

enum { ABSENT = UINT8_MAX };

/* Which word of the set holds each register. */
typedef struct GeneralLayout {
    uint8_t word_size, word_count;
    uint8_t general[CPU_GENERAL_COUNT];
    uint8_t ip, flags, system_call;
    uint8_t segments[CPU_SEGMENT_COUNT];
    uint8_t fs_base, gs_base;
} GeneralLayout;

static const GeneralLayout layout_64 = {
    .word_size = 8,
    .word_count = 27,
    .general = {10, 11, 12, 5, 19, 4, 13, 14, 9, 8, 7, 6, 3, 2, 1, 0},
    .ip = 16,
    .flags = 18,
    .system_call = 15,
    .segments = {24, 17, 20, 23, 25, 26},
    .fs_base = 21,
    .gs_base = 22,
};

static const GeneralLayout layout_32 = {
    .word_size = 4,
    .word_count = 17,
    .general = {6, 1, 2, 0, 15, 5, 3, 4, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT,
                ABSENT},
    .ip = 12,
    .flags = 14,
    .system_call = 11,
    .segments = {8, 13, 16, 7, 9, 10},
    .fs_base = ABSENT,
    .gs_base = ABSENT,
};

typedef struct GeneralSet {
    const GeneralLayout *layout; /* NULL if the size is not that of an x86's */
    uint8_t bytes[512];
} GeneralSet;

/* Returns the size of the set, or 0. */
static size_t fetch_set(const Debuggee *debuggee, unsigned set, void *to, size_t room) {
    struct iovec buffer = {to, room};
    return PTRACE(PTRACE_GETREGSET, debuggee->thread, set, &buffer) == 0 ? buffer.iov_len : 0;
}

static size_t layout_size(const GeneralLayout *layout) {
    return (size_t)layout->word_size * layout->word_count;
}

static void fetch_general_set(const Debuggee *debuggee, GeneralSet *set) {
    size_t size = fetch_set(debuggee, SET_GENERAL, set->bytes, sizeof set->bytes);
    set->layout = NULL;
    if (size == layout_size(&layout_64))
        set->layout = &layout_64;
    else if (size == layout_size(&layout_32))
        set->layout = &layout_32;
}

static uint64_t word_of(const GeneralSet *set, uint8_t index) {
    size_t size = set->layout->word_size;
    return index == ABSENT ? 0 : load_le(set->bytes + index * size, size);
}

bool fetch_registers(Debuggee *debuggee) {
    GeneralSet set;
    fetch_general_set(debuggee, &set);
    const GeneralLayout *layout = set.layout;
    if (!layout)
        return false;
    CpuState *cpu = &debuggee->cpu;
    for (size_t i = 0; i < CPU_GENERAL_COUNT; i++)
        cpu->general[i] = word_of(&set, layout->general[i]);
    for (size_t i = 0; i < CPU_SEGMENT_COUNT; i++)
        cpu->segments[i] = (uint16_t)word_of(&set, layout->segments[i]);
    cpu->ip = word_of(&set, layout->ip);
    cpu->flags = (uint32_t)word_of(&set, layout->flags);
    cpu->segment_bases[CPU_FS] = word_of(&set, layout->fs_base);
    cpu->segment_bases[CPU_GS] = word_of(&set, layout->gs_base);
    debuggee->is_32_bit = layout == &layout_32;
    debuggee->system_call = sign_extend(word_of(&set, layout->system_call), layout->word_size);
    return true;
}

void store_instruction_pointer(Debuggee *debuggee, uint64_t ip) {
    GeneralSet set;
    fetch_general_set(debuggee, &set);
    if (!set.layout)
        return;
    size_t size = set.layout->word_size;
    store_le(set.bytes + set.layout->ip * size, ip, size);
    struct iovec buffer = {set.bytes, layout_size(set.layout)};
    PTRACE(PTRACE_SETREGSET, debuggee->thread, SET_GENERAL, &buffer);
    debuggee->cpu.ip = ip;
}

const CpuState *debuggee_cpu(const Debuggee *debuggee) {
    return &debuggee->cpu;
}

/* Places in the area that `xsave` writes. */
enum {
    XSAVE_FEATURES = 464, /* where the kernel puts XCR0 */
    XSAVE_YMM_HALVES = 576,
    XSAVE_ROOM = 2688,
};

/* The parts of AVX-512 follow one another: the masks, the high halves, and zmm16 to zmm31. AMD puts
 * them where Intel has those of MPX, which the size of the whole area shows. */
enum { FEATURE_AVX512 = 1 << 5, MASKS_AFTER_YMM = 832, MASKS_AFTER_MPX = 1088 };

void debuggee_read_floats(Debuggee *debuggee, FloatState *floats) {
    uint8_t area[XSAVE_ROOM] = {0};
    size_t size = fetch_set(debuggee, SET_XSAVE, area, sizeof area);
    if (size == 0)
        fetch_set(debuggee, debuggee->is_32_bit ? SET_FXSAVE_32 : SET_FXSAVE, area, sizeof area);
    XsaveParts parts = {.legacy = area, .ymm_halves = area + XSAVE_YMM_HALVES};
    if (size > 0 && (area[XSAVE_FEATURES] & FEATURE_AVX512)) {
        parts.masks = area + (size < XSAVE_ROOM ? MASKS_AFTER_YMM : MASKS_AFTER_MPX);
        parts.zmm_halves = parts.masks + sizeof floats->masks;
        parts.high_vectors = parts.zmm_halves + OLD_VECTOR_COUNT * ZMM_HALF;
    }
    unpack_floats(&parts, floats);
}
