/* Solves the contents of the routine at hand, and shows its divisions and calls to their checks. */
#include "frame/check/checker.h"

/* Where a routine starts */

static bool is_main(const FrameChecker *checker) {
    return checker->is_public && text_equal(undecorated_function_name(checker->name), TEXT("main"));
}

/* A name that starts with @ is fastcall, which has an argument in edx. */
static bool is_cdecl_function(const FrameChecker *checker) {
    return checker->is_public && checker->convention->argument_count == 0 &&
           !text_starts_with(checker->name, TEXT("@"));
}

static bool is_outermost(const FrameChecker *checker) {
    return checker->analysis->facts[checker->routine->entry].state->flags & PATH_OUTERMOST;
}

static void find_entry_contents(const FrameChecker *checker, ContentState *state) {
    /* With the C library the loader runs first, and the kernel's zeros are gone. */
    if (is_outermost(checker) && !checker->graph->calls_c_library)
        contents_on_entry(state, ALL_REGS, CONTENT_FROM_KERNEL);
    else if (is_outermost(checker) || is_main(checker))
        contents_on_entry(state, ALL_REGS, CONTENT_UNSET);
    else if (is_cdecl_function(checker))
        contents_on_entry(state, reg_bit(REG_DX), CONTENT_UNSET);
    else
        contents_on_entry(state, checker->profile->unset_on_entry, CONTENT_UNSET);
}

/* Only the registers that a check could find to be missing are worth following into a callee. */
static void pass_on_unset_registers(FrameChecker *checker, const ContentCursor *at) {
    const Routine *callee = flow_callee(checker->analysis, at->op);
    if (!callee || (is_cdecl_function(checker) && !is_main(checker)))
        return;
    RegSet wanted = reg_bit(REG_DX);
    for (unsigned i = 0; i < checker->convention->argument_count; i++)
        wanted |= reg_bit(checker->convention->arguments[i]);
    FOR_EACH_REG (reg, wanted)
        if (at->state.regs[reg].kind == CONTENT_UNSET)
            checker_profile(checker, callee)->unset_on_entry |= reg_bit(reg);
}

/* The walk */

static bool has_contents_to_check(const FrameChecker *checker) {
    if (checker->profile->unset_on_entry || is_main(checker))
        return true;
    const FlowGraph *graph = checker->graph;
    FOR_EACH (const BlockId, id, &checker->analysis->reached) {
        MicroOps ops = graph_ops(graph, graph_block(graph, *id));
        FOR_EACH (const MicroOp, op, &ops)
            if (op->traits & TRAIT_DIVIDES || op->kind == MICRO_SYSTEM_CALL ||
                graph_callee_traits(graph, op) & IMPORT_KNOWN)
                return true;
    }
    return false;
}

static void check_operation(void *user, ContentCursor *at) {
    FrameChecker *checker = user;
    checker->block = at->block;
    arena_clear(&checker->scratch);
    if (at->op->traits & TRAIT_DIVIDES)
        check_division(checker, at);
    else if (at->op->kind == MICRO_SYSTEM_CALL)
        check_kernel_call(checker, at);
    else if (at->op->kind == MICRO_CALL_IMPORT)
        check_library_call(checker, at);
    else if (at->op->kind == MICRO_CALL)
        pass_on_unset_registers(checker, at);
}

void checker_walk_contents(FrameChecker *checker) {
    if (checker->trial || !has_contents_to_check(checker))
        return;
    ContentState initial;
    find_entry_contents(checker, &initial);
    contents_solve(&checker->contents, checker->routine->entry, &initial, check_operation, checker);
}
