/* The parts of watching an x86 process that are the same on every system: breakpoints, and the
 * layout of the floating-point registers. Only the folders that implement debuggee.h include this.
 */
#ifndef BASE_HOST_X86_DEBUGGER_DEBUGGER_H
#define BASE_HOST_X86_DEBUGGER_DEBUGGER_H

#include "base/host/debuggee.h"

/* breakpoints.c */

enum { OPCODE_INT3 = 0xcc };

/* Code that breakpoints have been written over. */
typedef struct CodePatch {
    uint64_t address;
    size_t start, size; /* of the old bytes, in CodePatches.saved_code */
} CodePatch;

typedef struct CodePatches {
    Job *job;
    const Breakpoints *breakpoints; /* that are in the code, or NULL */
    VECTOR(CodePatch) list;
    Bytes saved_code, patched_code;
} CodePatches;

/* Takes the int3s out of the code, without forgetting them. */
void restore_code(Debuggee *debuggee);

void remove_breakpoints(Debuggee *debuggee);

/* Each system supplies these. */

CodePatches *patches_of(Debuggee *debuggee);

/* A debugger may write even where the program may not. */
bool write_process_memory(Debuggee *debuggee, uint64_t address, Span bytes);

/* False while the breakpoints are in the way of other threads. */
bool may_use_breakpoints(const Debuggee *debuggee);

/* Until a breakpoint or the end. If the breakpoints had to be taken out, it returns STOP_ARRIVED at
 * some other place. */
DebugStop run_freely(Debuggee *debuggee);

/* floats.c */

/* What `xsave` writes. A vector register is in up to three parts, since each extension added its
 * own. Those that the processor lacks are NULL. */
typedef struct XsaveParts {
    const uint8_t *legacy;       /* as `fxsave` writes it */
    const uint8_t *ymm_halves;   /* the high ones of ymm0 to ymm15 */
    const uint8_t *masks;        /* k0 to k7 */
    const uint8_t *zmm_halves;   /* the high ones of zmm0 to zmm15 */
    const uint8_t *high_vectors; /* zmm16 to zmm31 */
} XsaveParts;

enum { OLD_VECTOR_COUNT = 16, ZMM_HALF = CPU_VECTOR_SIZE / 2 };

void unpack_floats(const XsaveParts *parts, FloatState *floats);

#endif
