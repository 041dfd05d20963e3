/* How a call changes the contents. A known callee does to variables only what its prototype says.
 * Any other may do anything with the addresses that it can see. */
#include "frame/contents/known_calls.h"

static Content unset_here(const ContentCursor *at) {
    return (Content){CONTENT_UNSET, .origin = at->op->address};
}

/* Arguments */

/* As fgets, strcpy and read do, or scanf for %s. */
static bool writes_text(const KnownCall *call, const CallArgument *argument) {
    if (argument_is_of_format(argument))
        return argument->format.stored_type == TYPE_STRING;
    return call->prototype.result == TYPE_STRING || text_equal(call->prototype.name, TEXT("read"));
}

static VariableUse use_of_argument(const KnownCall *call, const CallArgument *argument) {
    ArgumentType type = argument->parameter.type;
    if (type == TYPE_DESTINATION && writes_text(call, argument))
        return VARIABLE_WRITTEN | VARIABLE_HOLDS_TEXT;
    /* A structure may have a label for each field. */
    if (type == TYPE_DESTINATION)
        return argument_is_of_format(argument) ? VARIABLE_WRITTEN : VARIABLE_MAY_CHANGE;
    /* strchr and its kin return a pointer into their argument. */
    if (call->prototype.result == TYPE_STRING || call->prototype.result == TYPE_POINTER)
        return argument == call->arguments ? VARIABLE_ESCAPES : 0;
    if (argument_is_string(argument))
        return VARIABLE_HOLDS_TEXT;
    return type == TYPE_SOURCE ? 0 : VARIABLE_ESCAPES;
}

static void let_other_registers_escape(const ContentCursor *at, const KnownCall *call) {
    RegSet others = GENERAL_REGS;
    for (unsigned i = 0; i < call->count; i++)
        if (call->arguments[i].reg != NO_REG)
            others &= ~reg_bit(call->arguments[i].reg);
    contents_let_registers_escape(at, others);
}

static void pass_arguments(ContentCursor *at, const KnownCall *call) {
    if (!call->is_complete)
        let_other_registers_escape(at, call);
    for (const CallArgument *argument = call->arguments; argument < call->arguments + call->count;
         argument++)
        if (argument->content.kind == CONTENT_ADDRESS)
            variables_note_use(&at->analysis->variables, argument->content.address,
                               use_of_argument(call, argument));
    AbstractValue first = abstract_plus(state_sp(&at->frame), at->graph->convention->shadow_size);
    contents_overwrite(at, first, call->used.stack_size);
    contents_forget_slots(at, false);
}

/* The three kinds of callee */

static void apply_system_call(ContentCursor *at) {
    ContentState *state = &at->state;
    unsigned bits = system_call_bits(at);
    KnownCall call;
    if (!find_kernel_call(at, bits, bits, &call)) {
        contents_let_all_escape(at);
        /* The services of a BIOS, or of another system, may return anything anywhere. */
        contents_set_registers(state, bits == 0 ? ALL_REGS : at->op->writes, UNKNOWN_CONTENT);
    } else {
        pass_arguments(at, &call);
        for (unsigned i = 0; i < call.count; i++)
            state->regs[call.arguments[i].reg].was_argument = true;
        state->regs[REG_AX] = UNKNOWN_CONTENT;
    }
    if (bits == 64)
        contents_set_registers(state, SYSCALL_SCRATCH, unset_here(at));
}

static void set_library_result(ContentCursor *at, ArgumentType type) {
    Content *regs = at->state.regs;
    regs[REG_AX] = UNKNOWN_CONTENT;
    if (at->graph->convention->word_size == 4) {
        /* A time or an offset may be 64 bits wide. */
        if (type == TYPE_LONG_LONG || type == TYPE_LONG)
            regs[REG_DX] = UNKNOWN_CONTENT;
    } else if (type == TYPE_FLOAT) {
        regs[REG_XMM0] = (Content){CONTENT_SINGLE, sizeof(float), .origin = at->op->address};
    } else if (type == TYPE_DOUBLE) {
        regs[REG_XMM0] = (Content){CONTENT_DOUBLE, sizeof(double), .origin = at->op->address};
    }
}

static void apply_import_call(ContentCursor *at) {
    const CallingConvention *convention = at->graph->convention;
    KnownCall call;
    if (find_library_call(at, &call)) {
        pass_arguments(at, &call);
        contents_set_registers(&at->state, ALL_REGS & ~convention->preserved, unset_here(at));
        set_library_result(at, call.prototype.result);
        return;
    }
    /* It may be assembly that returns a value in any register. */
    contents_let_all_escape(at);
    contents_set_registers(&at->state, ALL_REGS, UNKNOWN_CONTENT);
}

static void apply_routine_call(ContentCursor *at) {
    contents_let_all_escape(at);
    const Routine *callee = flow_callee(at->analysis->flow, at->op);
    if (!callee) {
        contents_set_registers(&at->state, ALL_REGS, UNKNOWN_CONTENT);
        return;
    }
    RegSet spared = callee->summary.unchanged & ~callee->summary.escaped;
    contents_set_registers(&at->state, ALL_REGS & ~spared, UNKNOWN_CONTENT);
    contents_set_registers(&at->state, callee->summary.clobbered, unset_here(at));
}

void contents_apply_call(ContentCursor *at) {
    if (at->op->kind == MICRO_SYSTEM_CALL)
        apply_system_call(at);
    else if (at->op->kind == MICRO_CALL_IMPORT)
        apply_import_call(at);
    else
        apply_routine_call(at);
    at->state.fresh = 0;
    at->state.is_ah_unset = false;
    at->state.remainder = (LeftRemainder){0};
}
