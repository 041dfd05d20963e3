/* The arguments and results of calls to the C library and to the system. */
#ifndef RUN_CALLS_H
#define RUN_CALLS_H

#include "frame/abi/prototypes.h"
#include "run/execution.h"

typedef enum CallKind {
    CALL_FUNCTION,
    CALL_SYSCALL,  /* 64-bit Linux */
    CALL_INT_0X80, /* 32-bit Linux, even from a 64-bit program */
} CallKind;

typedef struct LiveArgument {
    PrototypeParameter parameter; /* one that a format asks for is named by its conversion */
    bool is_variadic;
    Reg reg; /* NO_REG if it is on the stack */
    uint64_t stack_address;
    bool is_known;
    uint64_t value;
    unsigned size;
    DataItem stored_item; /* that scanf writes there; else ITEM_NONE */
} LiveArgument;

enum { MOST_LIVE_ARGUMENTS = 24 };

typedef struct DescribedCall {
    CallKind kind;
    Text name;
    bool has_prototype;
    ArgumentType result;
    LiveArgument arguments[MOST_LIVE_ARGUMENTS];
    size_t argument_count;
} DescribedCall;

/* `entry` is the state at the function's first instruction, in which only `known` can be trusted.
 */
void describe_function_call(Execution *execution, Text name, const CpuState *entry, RegSet known,
                            DescribedCall *call);

/* Returns false if the instruction is no system call. */
bool describe_system_call(Execution *execution, const LiveInstruction *live, DescribedCall *call);

/* As in `write(1, "hi\n", 3)`. The program must not have run since the call was described. */
Text show_call_text(Execution *execution, const DescribedCall *call);

/* Once it has returned. Empty if it has none. */
Text show_call_result(Execution *execution, const DescribedCall *call);

/* What a system call's result says has gone wrong, or empty. */
Text system_error_text(Execution *execution, int64_t result);

#endif
