/* Code that no direct jump or call reaches: the cases of a jump table, and functions that are only
 * pointed to. Its frame is that of one of the indirect jumps nearby, or else that of a new call.
 *
 * Each of those guesses is followed. A wrong one is found out when it returns with the stack
 * unbalanced, or meets known code at another depth. All that stand are published, so that the
 * tables say only what they agree on. */
#include "frame/flow.h"

enum { MOST_GUESSES = 8 };

/* The blocks from one exported label to the next, and the frames of their indirect jumps. */
typedef struct Family {
    Frames *frames;
    BlockId first, end;
    bool jumps_indirectly, calls_pointer;
    size_t guess_count;
    State guesses[MOST_GUESSES];
} Family;

static bool is_same_frame(const State *a, const State *b) {
    return fact_equal(a->regs[REG_SP], b->regs[REG_SP]) && state_saved(a) == state_saved(b) &&
           (a->regs[REG_SP].base == BASE_ENTRY || a->slot_count == b->slot_count);
}

static void add_guess(Family *family, BlockId id, const State *top) {
    const Block *block = block_of(family->frames, id);
    State state;
    if (!top || block->exit != EXIT_INDIRECT)
        return;
    state_copy(&state, top);
    if (!flow_through(family->frames, &state, block))
        return;
    family->jumps_indirectly = true;
    for (size_t i = 0; i < family->guess_count; i++)
        if (is_same_frame(&family->guesses[i], &state)) {
            state_join(&family->guesses[i], &state, id);
            return;
        }
    if (family->guess_count < MOST_GUESSES)
        state_copy(&family->guesses[family->guess_count++], &state);
}

static void add_guesses_of_run(Family *family) {
    const Frames *frames = family->frames;
    FOR_EACH (const BlockId, id, &frames->visited)
        add_guess(family, *id, frames->nodes[*id].state);
}

/* The family's own entry may do its jumping in code that it shares. */
static void gather_guesses(Family *family) {
    Frames *frames = family->frames;
    for (BlockId id = family->first; id < family->end; id++) {
        family->jumps_indirectly |= block_of(frames, id)->exit == EXIT_INDIRECT;
        family->calls_pointer |= (block_of(frames, id)->flags & BLOCK_CALLS_POINTER) != 0;
        add_guess(family, id, frames->nodes[id].published);
    }
    if (frames->nodes[family->first].routine &&
        !flow_run_routine(frames, family->first).verdict.obstacle)
        add_guesses_of_run(family);
}

static bool stands(Family *family, BlockId id, const State *guess, bool needs_proof) {
    Summary summary = flow_run(family->frames, id, guess, RUN_TRIAL);
    return !summary.verdict.obstacle && (summary.is_confirmed || !needs_proof);
}

/* Nothing is published until each guess has been tried, or the first would refute the rest. */
static void place(Family *family, BlockId id) {
    Frames *frames = family->frames;
    State call;
    const State *standing[MOST_GUESSES + 1];
    size_t count = 0;
    for (size_t i = 0; i < family->guess_count; i++)
        if (stands(family, id, &family->guesses[i], false))
            standing[count++] = &family->guesses[i];
    state_on_entry(&call, STATE_CALLED);
    bool is_function = count == 0 && frames_has_own_name(frames, id);
    if ((count == 0 || family->calls_pointer) &&
        stands(family, id, &call, count == 0 && !is_function))
        standing[count++] = &call;
    if (is_function && (count > 0 || !family->jumps_indirectly))
        block_of(frames, id)->flags |= BLOCK_CALLED_BACK;
    for (size_t i = 0; i < count; i++) {
        flow_run(frames, id, standing[i], count == 1 ? RUN_TRIAL : RUN_WHOLE);
        flow_publish(frames);
        add_guesses_of_run(family);
    }
}

static bool is_unplaced(const Frames *frames, BlockId id) {
    const Block *block = block_of(frames, id);
    const Node *node = &frames->nodes[id];
    return !node->published && !node->verdict.obstacle && block->exit != EXIT_DATA &&
           !(block->flags & BLOCK_PADDING);
}

/* With no label, and no jump that could be computed, code is dead. */
static bool may_run(const Family *family, BlockId id) {
    const Block *block = block_of(family->frames, id);
    return block->flags & BLOCK_LABELLED || family->jumps_indirectly ||
           (id > family->first && block[-1].flags & BLOCK_PADDING &&
            block[-1].flags & BLOCK_LABELLED);
}

static void place_family(Family *family) {
    Frames *frames = family->frames;
    bool has_guesses = false;
    for (BlockId id = family->first; id < family->end; id++) {
        if (is_unplaced(frames, id) && !has_guesses) {
            gather_guesses(family);
            has_guesses = true;
        }
        if (is_unplaced(frames, id) && may_run(family, id))
            place(family, id);
    }
    for (BlockId id = family->end; id-- > family->first;) {
        const Block *block = block_of(frames, id);
        Node *node = &frames->nodes[id];
        if (is_unplaced(frames, id) && may_run(family, id))
            node->verdict = (Verdict){OBSTACLE_UNREACHED, block->start};
        else if (!node->published && (block->flags & (BLOCK_PADDING | BLOCK_LAST)) == BLOCK_PADDING)
            node->published = node[1].published;
    }
}

void flow_find_indirect_targets(Frames *frames) {
    Family family;
    family.frames = frames;
    for (family.end = 0; family.end < frames->program.blocks.count;) {
        family.first = family.end++;
        while (!(block_of(frames, family.end - 1)->flags & BLOCK_LAST) &&
               !(block_of(frames, family.end)->flags & BLOCK_EXPORTED))
            family.end++;
        family.jumps_indirectly = family.calls_pointer = false;
        family.guess_count = 0;
        place_family(&family);
    }
}
