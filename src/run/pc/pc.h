/* A PC in real mode, for the 16-bit programs that no present system runs: an interpreter of the
 * 80186's integer instructions, and the console and exit services of DOS and the BIOS.
 *
 * The screen is standard output, and the keyboard is standard input. */
#ifndef RUN_PC_PC_H
#define RUN_PC_PC_H

#include "base/bytes.h"
#include "base/host/cpu_state.h"

enum { PC_COM_ORIGIN = 0x100, PC_BOOT_ORIGIN = 0x7c00 };

typedef enum PcProgramKind { PC_COM_PROGRAM, PC_BOOT_SECTOR } PcProgramKind;

typedef struct PcProgram {
    PcProgramKind kind;
    const char *path; /* for messages */
    Span image;
    const char *const *arguments; /* for a .COM program's command tail; they end with NULL */
} PcProgram;

typedef enum PcStatus {
    PC_RUNNING,
    PC_EXITED, /* or it has halted for good, as `hlt` and `jmp $` do */
    PC_DIVIDE_ERROR,
    PC_BAD_INSTRUCTION, /* it is none, or not one of the 186's integer instructions */
    PC_REFUSED,         /* it needs a service or a device that is not here, or cannot go on */
    PC_INTERRUPTED,     /* by Ctrl-C, while it waited for a key */
} PcStatus;

/* A run of bytes, by linear address. */
typedef struct PcRange {
    uint32_t start, size;
} PcRange;

/* What one step did. The texts last until the next. */
typedef struct PcStep {
    PcStatus status;
    uint8_t exit_status;
    const char *problem; /* for PC_BAD_INSTRUCTION and PC_REFUSED: a message that names the cause */
    Text service;        /* if pc_describe_services is on, as in `DOS print_string("Hi")` */
    Text output;         /* what it wrote to the screen, as a pipe would get it */
    PcRange filled;      /* memory that a service wrote */
} PcStep;

typedef struct Pc Pc;

/* Loads the program as DOS or the BIOS would, or abandons the job with an error. */
Pc *pc_new(Job *job, const PcProgram *program);

void pc_describe_services(Pc *pc);

/* Runs one instruction, with all its repeats, and the whole of any service that it calls. Unless
 * the status is PC_RUNNING, the registers are left as they were before it. An instruction that
 * leads to memory where nothing was loaded is itself the one that is refused. */
const PcStep *pc_step(Pc *pc);

/* Makes the terminal fit for messages, when the caller gives up on a program that is running. The
 * step that stops a program does so by itself, and so does the end of the job. */
void pc_restore_terminal(Pc *pc);

const CpuState *pc_cpu(const Pc *pc);

/* All of it, by linear address. */
Span pc_memory(const Pc *pc);

/* The linear address of the image's first byte. */
uint32_t pc_load_address(const Pc *pc);

#endif
