/* Running a program from its sources, with a report if it crashes, and a trace if one is wanted. */
#ifndef ASM_RUN_H
#define ASM_RUN_H

#include "asm/inspect.h"
#include "asm/link.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Some lines of a source. */
typedef struct AsmLineRange {
    const char *file; /* NULL for the first source */
    uint32_t first, last;
} AsmLineRange;

/* Any of the three outputs may be left out. */
typedef struct AsmTrace {
    AsmTextOutput text;
    bool text_shares_screen; /* with the program's output, so each line must start afresh */
    bool draws_stack;        /* in the text, and in the JSON */
    bool unfolds_loops;      /* in the text; the other outputs always have every step */
    const char *json_path;   /* these two are written as the program runs */
    const char *html_path;

    const char *function; /* if set, only this one is traced, with what it calls */
    AsmLineRange lines;   /* if `first` is not 0, only these are */
    uint64_t most_steps;  /* after which the program is stopped; 0 for no limit */
} AsmTrace;

typedef struct AsmRun {
    AsmLink link;       /* its output is not used */
    AsmNames arguments; /* for the program, after its name */
    const AsmTrace *trace;
    /* This process is there only to run the program. Signals for it go to the program, and under a
     * debugger it becomes the program, so that the call does not return. */
    bool owns_process;
} AsmRun;

typedef struct AsmRunResult {
    bool has_run;
    bool was_stopped; /* at AsmTrace.most_steps */
    int exit_status;  /* 128 plus the signal, if there is one */
    int signal;       /* that ended it, or 0 */
    bool has_crashed; /* which has been reported as an error */
} AsmRunResult;

/* The program shares this process's standard streams. If it has threads, any other child of the
 * calling thread that ends meanwhile is waited for too. */
AsmStatus asm_run(const AsmHost *host, const AsmRun *run, AsmRunResult *result);

#ifdef __cplusplus
}
#endif

#endif
