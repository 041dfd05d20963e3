/* The whole of the machine, and what its parts ask of each other.
 *
 *     00000  the interrupt vectors
 *     07c00  a boot sector, with its stack below it
 *     10000  the segment of a .COM program: its prefix, its image at 100h, its stack at the top
 *     b8000  the screen: a character and its colours for each cell
 *     f0000  an iret for each vector to point to. Arriving at one runs that interrupt's service */
#ifndef RUN_PC_STATE_H
#define RUN_PC_STATE_H

#include "run/pc/instruction.h"
#include "run/pc/keyboard.h"
#include "run/pc/screen.h"
#include "run/pc/service.h"
#include "x86/decode.h"

enum {
    PC_MEMORY_SIZE = 1 << 20,
    PC_SEGMENT_SIZE = 1 << 16,
    PC_PARAGRAPH = 16, /* segments start this far apart */
    PC_SECTOR_SIZE = 512,
    PC_ROM_SEGMENT = 0xf000,
};

/* An instruction that has been decoded, and the bytes that it was decoded from. */
typedef struct PcCacheEntry {
    uint64_t key; /* see fetch.c */
    uint64_t bytes, mask;
    PcInstruction instruction;
} PcCacheEntry;

enum { PC_CACHE_SIZE = 4096 };

struct Pc {
    Job *job;
    CpuState cpu;
    CpuState before; /* as this step found it */
    bool skips_trap; /* the trap flag does not apply to this step */

    PcStep step;
    bool is_eventful; /* this step has something to show or to report */
    bool describes_services;
    Arena step_arena;
    Bytes quotation; /* kept for its memory */

    PcProgramKind kind;
    size_t image_size;

    PcOperation **operations; /* by mnemonic */
    VECTOR(PcProvidedService) services;
    PcKeyboard keyboard;
    PcScreen screen;

    PcCacheEntry cache[PC_CACHE_SIZE];
    bool is_set[PC_MEMORY_SIZE];                       /* it was loaded, or has been written */
    uint8_t memory[PC_MEMORY_SIZE + sizeof(uint64_t)]; /* the cache reads a little past the end */
};

/* pc.c */

/* Makes this step the last. The registers will be put back as they were before it. */
void pc_stop(Pc *pc, PcStatus status);
COLD void pc_stop_because(Pc *pc, PcStatus status, const char *format, ...) PRINTF_LIKE(3, 4);
void pc_exit(Pc *pc, uint8_t exit_status);

static inline bool pc_has_stopped(const Pc *pc) {
    return pc->step.status != PC_RUNNING;
}

/* load.c */

void pc_load(Pc *pc, const PcProgram *program);

/* fetch.c */

/* Returns false if the bytes there are no instruction. */
bool pc_decode_at(const Pc *pc, uint16_t ip, X86Decoded *decoded);

/* refusal.c: each stops the program, and says why. */

COLD void pc_refuse_bytes(Pc *pc);
COLD void pc_refuse_instruction(Pc *pc, const X86Decoded *decoded);
COLD void pc_refuse_running_on(Pc *pc);
COLD void pc_refuse_destination(Pc *pc);

/* system.c */

/* For a program that has nothing more to do, unless an interrupt comes. */
void pc_wait_for_ever(Pc *pc);

#endif
