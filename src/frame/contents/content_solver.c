/* Solves the contents of one routine by a worklist, over the blocks that the flow analysis reached.
 * Once the states have settled, each block is taken one more time for the checker to see. */
#include "frame/contents/contents.h"
#include "frame/flow/solver.h"

/* A state takes over a kilobyte. No routine that a person wrote comes near this. */
enum { MOST_CONTENT_BLOCKS = 20000 };

/* To join a state costs about as much as to apply this many operations. */
enum { CONTENT_BLOCK_COST = 4 };

ContentAnalysis contents_begin(FlowAnalysis *flow) {
    Job *job = flow->graph.job;
    size_t count = flow->graph.blocks.count + 1;
    return (ContentAnalysis){
        .flow = flow,
        .variables = {.graph = &flow->graph},
        .budget = flow->budget,
        .is_followed = job_allocate_zeroed(job, count, sizeof(bool)),
        .arena = arena_new(job),
        .states = job_allocate_zeroed(job, count, sizeof(ContentState *)),
        .is_in_worklist = job_allocate_zeroed(job, count, sizeof(bool)),
    };
}

/* Through a block */

/* Whether a new BASE_DYNAMIC_SP may start after the operation. */
static bool may_rebase_stack(const MicroOp *op) {
    if (op->kind == MICRO_ALIGN || op->kind == MICRO_RESERVE)
        return true;
    bool adds_number = op->kind == MICRO_COPY && op->base == REG_SP;
    return has_reg(op_all_writes(op), REG_SP) && !adds_number;
}

/* Returns whether control reaches the block's exit. `visit` may be NULL. */
static bool run_block(ContentCursor *at, BlockId id, ContentVisitor *visit, void *user) {
    ContentAnalysis *analysis = at->analysis;
    const BasicBlock *block = graph_block(at->graph, id);
    analysis->budget -= CONTENT_BLOCK_COST + block->op_count;
    at->block = id;
    at->state = *analysis->states[id];
    state_copy(&at->frame, analysis->flow->facts[id].state);
    /* Paths that meet here may each mean another place by that base. */
    contents_forget_slots(at, true);

    MicroOps ops = graph_ops(at->graph, block);
    FOR_EACH (const MicroOp, op, &ops) {
        at->op = op;
        if (op->length == 0) {
            contents_forget_slots(at, false);
        } else {
            at->decoded = graph_decode(at->graph, block, op->address);
            if (visit)
                visit(user, at);
            if (op_is_any_call(op))
                contents_apply_call(at);
            else
                contents_apply_instruction(at);
        }
        if (may_rebase_stack(op))
            contents_forget_slots(at, true);
        if (!flow_apply(analysis->flow, &at->frame, op))
            return false;
    }
    return true;
}

/* Along an edge */

static void pass_state(ContentAnalysis *analysis, BlockId id, const ContentState *state) {
    if (!analysis->states[id])
        analysis->states[id] = arena_copy(&analysis->arena, state, sizeof *state);
    else if (!contents_join(analysis, analysis->states[id], state))
        return;
    if (analysis->is_in_worklist[id])
        return;
    analysis->is_in_worklist[id] = true;
    VECTOR_PUSH(analysis->flow->graph.job, &analysis->worklist, id);
}

static void take_edge(const ContentCursor *at, BlockId to, bool is_jump) {
    if (!flow_is_reached(at->analysis->flow, to))
        return;
    ContentState state = at->state;
    if (graph_block(at->graph, at->block)->exit == EXIT_BRANCH)
        state.remainder = remainder_after_branch(at, is_jump);
    pass_state(at->analysis, to, &state);
}

static void leave_block(ContentCursor *at) {
    const BasicBlock *block = graph_block(at->graph, at->block);
    bool has_target = block_jumps_within_graph(block);
    if (has_target && block->target > at->block)
        take_edge(at, block->target, true);
    if (block_may_fall_through(block) && !(block->flags & BLOCK_ENDS_SECTION))
        take_edge(at, at->block + 1, false);
    if (has_target && block->target <= at->block)
        take_edge(at, block->target, true);
    bool stays_in_routine = has_target || block->exit == EXIT_NEXT;
    if (!stays_in_routine)
        contents_let_all_escape(at);
}

/* The whole routine */

void contents_solve(ContentAnalysis *analysis, BlockId entry, const ContentState *initial,
                    ContentVisitor *visit, void *user) {
    FlowAnalysis *flow = analysis->flow;
    if (flow->reached.count > MOST_CONTENT_BLOCKS || analysis->budget < 0)
        return;
    arena_clear(&analysis->arena);
    FOR_EACH (const BlockId, id, &flow->reached)
        analysis->states[*id] = NULL;

    ContentCursor at = {analysis, .graph = &flow->graph};
    pass_state(analysis, entry, initial);
    while (analysis->worklist.count > 0) {
        if (analysis->budget < 0)
            return;
        BlockId id = VECTOR_LAST(&analysis->worklist);
        analysis->worklist.count--;
        analysis->is_in_worklist[id] = false;
        if (run_block(&at, id, NULL, NULL))
            leave_block(&at);
    }

    FOR_EACH (const BlockId, id, &flow->reached) {
        if (!analysis->states[*id])
            continue;
        analysis->is_followed[*id] = true;
        if (flow->facts[*id].state->flags & PATH_FEASIBLE)
            run_block(&at, *id, visit, user);
    }
}
