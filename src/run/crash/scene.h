/* What the files that explain a crash share. Each looks for one family of causes, and if it finds
 * one, fills in a headline, the line to blame, and notes. */
#ifndef RUN_CRASH_SCENE_H
#define RUN_CRASH_SCENE_H

#include "run/values.h"

#include <inttypes.h>

/* One active call. */
typedef struct CallFrame {
    CpuState cpu;
    RegSet known;    /* which of its general registers can be trusted */
    bool is_at_call; /* cpu.ip is a return address */
} CallFrame;

/* An address in the instruction that the frame is at. */
static inline uint64_t frame_address(const CallFrame *frame) {
    return linear_ip(&frame->cpu) - frame->is_at_call;
}

typedef struct CrashNote {
    Text text;
    uint64_t address; /* of a line to quote with it, or NO_ADDRESS */
} CrashNote;

typedef struct CrashScene {
    Execution *execution;
    Machine *machine;
    Program *program;
    CrashSignal signal;
    CallFrame innermost; /* moved back to the jump, if the program has jumped out of its code */

    Text headline;
    uint64_t blamed; /* an address in the line, or NO_ADDRESS */
    bool blames_memory_operand;
    VECTOR(CrashNote) notes;
} CrashScene;

/* report.c */

void set_headline(CrashScene *scene, const char *format, ...) PRINTF_LIKE(2, 3);
void add_note(CrashScene *scene, const char *format, ...) PRINTF_LIKE(2, 3);
void add_note_at(CrashScene *scene, uint64_t address, const char *format, ...) PRINTF_LIKE(3, 4);

static inline const char *register_text(X86Register reg) {
    return x86_register_name(reg).data;
}

static inline const char *stack_pointer_text(const CrashScene *scene) {
    return whole_register_name(scene->machine, REG_SP).data;
}

/* backtrace.c */

typedef struct CallSiteFound {
    uint64_t address;
    uint64_t target; /* NO_ADDRESS unless the call is direct */
} CallSiteFound;

/* Returns false unless a call ends at the linear address. */
bool find_call_before(Execution *execution, uint64_t return_address, CallSiteFound *call);

/* `function` may be NULL. */
bool is_entry_point(Execution *execution, const ProgramSymbol *function);

/* Returns false if it has no caller, or none can be found. */
bool move_to_caller(Execution *execution, CallFrame *frame);

/* The innermost frame that is in one of the program's sources. */
bool find_own_frame(const CrashScene *scene, CallFrame *frame);

typedef VECTOR(uint64_t) Backtrace;

/* The frame_address of each, from the innermost. */
Backtrace take_backtrace(const CrashScene *scene);

/* show_backtrace.c: a line for each frame, with repeats folded. */
Text show_backtrace(Execution *execution, const Backtrace *backtrace);

/* history.c: what the straight run of code before an instruction says about the registers. */

/* The instruction that last set `reg`, or may have, as a call may. NULL if a label comes first. */
const ProgramInstruction *find_last_write(Execution *execution, uint64_t address, Reg reg);

/* The one that pushed the word that is `depth` bytes above the stack pointer, or NULL. */
const ProgramInstruction *find_push(Execution *execution, uint64_t address, uint64_t depth);

/* Adds the registers that can be worked out, as they were at the frame's call. */
void recover_registers(Execution *execution, CallFrame *frame);

/* The variable whose address the register was last given in this function, or NULL. */
const ProgramSymbol *find_variable_walked(Execution *execution, uint64_t address, Reg reg);

/* The variable that the instruction loads or pushes, if it names one; else NULL. */
const ProgramSymbol *variable_loaded_by(Execution *execution, uint64_t address);

/* pointer.c */

/* A value that the program has used as an address. */
typedef struct SuspectPointer {
    Text holder; /* such as "rdi" */
    Reg reg;     /* or NO_REG */
    bool is_known;
    uint64_t value;
    const ProgramInstruction *origin; /* that gave it the value, or NULL */
} SuspectPointer;

/* Adds notes on how it came to be wrong. */
void explain_pointer(CrashScene *scene, const SuspectPointer *pointer);

/* address.c */

/* Why the address cannot be read, or written, as a phrase such as "a null pointer". */
Text describe_bad_address(const CrashScene *scene, uint64_t address, bool is_write);

/* Adds a note if it is near a variable that the program may have meant, or is read-only. `meant` is
 * that variable if the instruction shows it, or NULL. Returns whether it has added one. */
bool explain_place_of_address(CrashScene *scene, uint64_t address, const ProgramSymbol *meant);

bool can_access(const CrashScene *scene, uint64_t address, bool is_write);

/* The causes. Those that return a result may find that the crash is not theirs to explain. */

bool explain_data_run_as_code(CrashScene *scene);
bool explain_wild_jump(CrashScene *scene);
bool explain_past_return(CrashScene *scene, bool needs_imbalance);
bool explain_stack_overflow(CrashScene *scene);
void explain_crash_in_library(CrashScene *scene);
void explain_division(CrashScene *scene, const LiveInstruction *live);
bool explain_memory_access(CrashScene *scene, const LiveInstruction *live);
void explain_refused_instruction(CrashScene *scene, const LiveInstruction *live);

/* For the jump or the `ret` that the innermost frame is at. `taken` is the slot that `ret` reads.
 */
void explain_jump_to(CrashScene *scene, uint64_t target);
void explain_return(CrashScene *scene, uint64_t taken, uint64_t target);

#endif
