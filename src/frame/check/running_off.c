/* Control that goes on where there is no more code: off the end of a section, or into data. */
#include "frame/check/checker.h"

#define MOVE_THE_DATA "move this data to 'section .data'"

bool checker_may_stop_at_call(const FrameChecker *checker, BlockId id) {
    FlowAnalysis *analysis = checker->analysis;
    if (!(flow_block(analysis, id)->flags & BLOCK_ENDS_IN_CALL) || !flow_is_reached(analysis, id))
        return false;
    FrameState state;
    if (!flow_through_block(analysis, id, analysis->facts[id].state, &state))
        return false;
    return state.flags & PATH_MAY_NOT_RETURN;
}

/* Whether a path through the block at hand can be meant to go no further. */
static bool may_end_here(const FrameChecker *checker) {
    bool is_bare_label =
        checker_block(checker)->flags & BLOCK_PADDING && checker->block == checker->routine->entry;
    if (is_bare_label || checker_block(checker)->last == checker->mistaken_exit)
        return true;
    return checker_may_stop_at_call(checker, checker->block);
}

static Text how_to_end(const FrameChecker *checker) {
    if (checker->analysis->facts[checker->block].state->flags & PATH_OUTERMOST)
        return TEXT("end with the exit system call");
    return TEXT("end with 'ret', or a jump");
}

/* The linker lays sections such as .init end to end, to be run as one. */
static void check_end_of_section(FrameChecker *checker) {
    const BasicBlock *block = checker_block(checker);
    Text name = checker->graph->object->sections.items[block->section].name;
    if (may_end_here(checker) || text_equal(name, TEXT(".init")) || text_equal(name, TEXT(".fini")))
        return;
    Text message = CHECKER_FORMAT(checker, "after this, '%.*s' runs off the end of section %.*s",
                                  TEXT_ARGS(checker->name), TEXT_ARGS(name));
    checker_report(checker, FINDING_EXIT, block->last, message, how_to_end(checker));
}

/* A callee that reads its return address may take the data there for an argument, and skip it. */
static bool passes_data_to_callee(const FrameChecker *checker, const BasicBlock *block) {
    if (!(block->flags & BLOCK_ENDS_IN_CALL))
        return false;
    const Routine *callee = flow_callee(checker->analysis, graph_last_op(checker->graph, block));
    if (!callee)
        return false;
    return callee->summary.flags & PATH_READ_RETURN_ADDRESS ||
           callee->summary.obstacle.kind != NO_OBSTACLE;
}

/* Other data may be an instruction, spelt out in a way that was not understood. */
static bool is_surely_data(const FlowGraph *graph, BlockId id) {
    const BasicBlock *block = graph_block(graph, id);
    if (block->flags & BLOCK_NEVER_CODE)
        return true;
    return block->exit == EXIT_DATA && block->flags & BLOCK_ENDS_SECTION &&
           graph_has_function_name(graph, id) && graph_line_at(graph, block->start)->bits == 0;
}

static void check_running_into_data(FrameChecker *checker) {
    const BasicBlock *block = checker_block(checker);
    const BasicBlock *data = graph_block(checker->graph, checker->block + 1);
    bool data_ends_section = data->flags & BLOCK_ENDS_SECTION;
    /* A table often follows a branch that its author knows to be always taken. */
    if (block->exit == EXIT_BRANCH && !data_ends_section)
        return;
    if (may_end_here(checker) || passes_data_to_callee(checker, block))
        return;
    Text message =
        CHECKER_FORMAT(checker, "after this, '%.*s' runs into data", TEXT_ARGS(checker->name));
    Text fix = TEXT(MOVE_THE_DATA ", or jump over it");
    if (data_ends_section)
        fix = CHECKER_FORMAT(checker, "before this data, %s", how_to_end(checker).data);
    checker_report_with_cause(checker, FINDING_EXIT, block->last, message, data->start, fix);
}

void check_running_off(FrameChecker *checker) {
    const BasicBlock *block = checker_block(checker);
    if (!block_may_fall_through(block))
        return;
    if (block->flags & BLOCK_ENDS_SECTION)
        check_end_of_section(checker);
    else if (is_surely_data(checker->graph, checker->block + 1))
        check_running_into_data(checker);
}

void check_entry_points(FrameChecker *checker) {
    const FlowGraph *graph = checker->graph;
    for (BlockId id = 0; id < graph->blocks.count; id++) {
        const BasicBlock *block = graph_block(graph, id);
        if (!(block->flags & BLOCK_STRING) || block->label == NO_SYMBOL)
            continue;
        const Symbol *symbol = graph_symbol(graph, block->label);
        if (symbol->binding == BINDING_LOCAL || !is_entry_point_name(symbol->name))
            continue;
        Text message =
            CHECKER_FORMAT(checker, "'%.*s' starts with a string, which would be run as code",
                           TEXT_ARGS(symbol->name));
        checker->block = id;
        checker_report(checker, FINDING_EXIT, block->start, message, TEXT(MOVE_THE_DATA));
    }
}
