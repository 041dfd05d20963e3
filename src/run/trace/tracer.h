/* What the files that make a trace share.
 *
 *     trace.c ---- steps the machine; lets libraries run at full speed, back to a breakpoint
 *       |-- changes.c, vectors.c, watch.c     what a step did to registers and memory
 *       |-- stack.c, picture.c                what each part of the stack is for
 *       `-- text.c, json.c, page.c            the views, which are given each event in turn
 *
 * Nothing is kept of a step once the views have seen it. */
#ifndef RUN_TRACE_TRACER_H
#define RUN_TRACE_TRACER_H

#include "asm/run.h"
#include "run/calls.h"
#include "run/values.h"

#include <inttypes.h>

/* Events */

typedef struct RegisterChange {
    X86Register reg; /* X86_ST0 stands for the whole x87 stack */
    Text name, value;
    bool is_result; /* of the step's call, which shows it already */
} RegisterChange;

typedef struct MemoryChange {
    AddressRange range;
    Text name, value;
} MemoryChange;

/* What has happened since the last event. */
typedef struct TraceEffects {
    VECTOR(RegisterChange) registers;
    VECTOR(MemoryChange) memory;
    uint32_t flipped_flags;
    RegSet clobbered;    /* by a call, apart from its result */
    bool has_run_unseen; /* a library or the system has, so any memory may have changed */
    bool changes_stack;

    Text output;   /* that has been written */
    Text buffered; /* that the C library holds back; after any `output`, this is all of that */
} TraceEffects;

/* One instruction, with the whole of any call that it makes to code that is not traced. */
typedef struct TraceStep {
    uint64_t number; /* from 1 */
    LiveInstruction live;
    const ProgramLine *line;
    bool starts_line, is_whole_line; /* one line may make many instructions */
    Text function;
    size_t depth;
    Text call, result; /* empty if there is none */
    bool is_last;      /* the program has ended in it */
    bool has_failed;   /* and by a crash */
} TraceStep;

static inline uint64_t step_address(const TraceStep *step) {
    return linear_ip(&step->live.cpu);
}

/* A call that has not returned. */
typedef struct Activation {
    Text function;
    uint64_t top; /* just above its return address; NO_ADDRESS if it has none that we know */
    uint64_t return_address;
    RegSet written; /* by its own instructions, so far */
    bool is_untraced;
    bool has_prototype;
    ArgumentType result;
} Activation;

typedef struct Tracer Tracer;
typedef struct TraceView TraceView;

/* Each function also looks at Tracer.effects, and at the program as it now is. Only `step` and
 * `end` must be there. */
struct TraceView {
    /* The program has come to traced code by no step that was shown. `message` may be empty. */
    void (*arrive)(TraceView *view, Text message);
    /* Code that is not traced is about to run, and may write to the screen or wait. */
    void (*pause)(TraceView *view);
    void (*step)(TraceView *view, const TraceStep *step);
    /* There are no more steps, and a crash is about to be reported if there was one. */
    void (*settle)(TraceView *view);
    /* The program is gone. If `is_reported`, the message is the headline of that report. */
    void (*end)(TraceView *view, Text message, bool is_reported);
    Tracer *tracer;
};

TraceView *text_view(Tracer *tracer);
TraceView *json_view(Tracer *tracer);
TraceView *page_view(Tracer *tracer);

/* How a vector register was last used. */
typedef struct VectorShape {
    DataItem item;
    bool is_scalar;
} VectorShape;

typedef struct StackModel StackModel;

struct Tracer {
    Job *job;
    Execution *execution;
    Machine *machine;
    Program *program;
    const AsmTrace *request;
    VECTOR(TraceView *) views;

    /* What is traced; see selection.c. */
    const ProgramSymbol *only_function;
    bool has_line_range;
    ViewId range_file;
    Breakpoints all_traced, function_entry;

    uint64_t step_count;
    VECTOR(Activation) activations;
    TraceEffects effects;
    StackModel *stack; /* NULL unless a view draws it */
    VectorShape shapes[CPU_VECTOR_COUNT];
    RegSet used_registers; /* that the program's own code sets */

    uint64_t standard_output; /* for buffered_output */
    uint64_t buffered_size;
};

/* selection.c */

/* Abandons the job with an error if the request selects nothing. */
void select_traced_code(Tracer *tracer);
bool is_traced(const Tracer *tracer, uint64_t address);

/* Where untraced code is to run to. */
const Breakpoints *next_breakpoints(const Tracer *tracer);

/* changes.c: each adds to Tracer.effects, once the step has run. */

void note_register(Tracer *tracer, X86Register reg, Text value);
void note_memory(Tracer *tracer, AddressRange range, Text name, Text value);
void note_instruction_changes(Tracer *tracer, const TraceStep *step);
void note_call_changes(Tracer *tracer, const TraceStep *step, const DescribedCall *call);

/* Every general and segment register that differs from `before`. */
void note_registers_since(Tracer *tracer, const CpuState *before, NumberStyle style);

/* As in "[count]", or "[rbp-8]" for the stack. */
Text name_of_memory(Tracer *tracer, uint64_t address);

/* As the source wrote it if that can be told, with its brackets. */
Text memory_operand_text(Execution *execution, uint64_t address);

/* As in "eax=3  [total]=7  ZF=0". */
Text show_changes(Tracer *tracer);

/* With its result; empty if the step has made no call. */
Text show_step_call(Execution *execution, const TraceStep *step);

/* False if its line made several instructions, or has a macro's parameters. */
bool is_shown_by_source(Execution *execution, const TraceStep *step);

/* vectors.c */

void note_vector_changes(Tracer *tracer, const LiveInstruction *live);
void note_vector_as_last_used(Tracer *tracer, X86Register reg);
void note_float_result(Tracer *tracer, ArgumentType type, Text value);

/* What the instruction takes its memory operand for; ITEM_NONE if only an integer. */
DataItem item_in_memory(const Tracer *tracer, const X86Decoded *decoded);

/* watch.c: finds what a call has written, by comparing the memory that its arguments point to. */

typedef struct WatchedMemory {
    uint64_t address;
    Span before;
    DataItem item;
} WatchedMemory;

typedef struct MemoryWatch {
    WatchedMemory items[MOST_LIVE_ARGUMENTS];
    size_t count;
} MemoryWatch;

void watch_arguments(Tracer *tracer, const DescribedCall *call, MemoryWatch *watch);
void note_watched_changes(Tracer *tracer, const MemoryWatch *watch);

/* stream.c: a file that is written as the program runs. */

typedef struct TraceStream TraceStream;

/* Abandons the job with an error if an output would replace an input, or the other output. */
void check_trace_paths(const Tracer *tracer);

TraceStream *trace_stream_open(Tracer *tracer, const char *path);

/* To be appended to. */
Bytes *trace_stream_text(TraceStream *stream);

/* Writes the text out if there is much. trace_stream_close writes the rest. */
void trace_stream_drain(TraceStream *stream);
void trace_stream_close(TraceStream *stream);

#endif
