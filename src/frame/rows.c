/* Walks a function from its published states, and makes a row wherever the rule changes. */
#include "frame/rows.h"

enum { MOST_ROWS = 500000 };

static bool use_register(const State *state, RegSet candidates, int32_t word, Rule *rule) {
    Reg best = NO_REG;
    FOR_EACH_REG (reg, candidates & state->followed)
        if (state->regs[reg].base == BASE_ENTRY &&
            (best == NO_REG || state->regs[reg].offset > state->regs[best].offset))
            best = (Reg)reg;
    if (best == NO_REG)
        return false;
    rule->base = best;
    rule->offset = word - state->regs[best].offset;
    return true;
}

static bool use_slot(const State *state, int32_t word, Rule *rule) {
    FOR_EACH_SLOT (slot, state) {
        if (slot->address.base != BASE_MOVED || slot->content.base != BASE_ENTRY)
            continue;
        rule->base = REG_SP;
        rule->is_indirect = true;
        rule->slot = slot->address.offset - state->regs[REG_SP].offset;
        rule->offset = word - slot->content.offset;
        return true;
    }
    return false;
}

static bool has_frame_pointer(const State *state) {
    FOR_EACH_SLOT (slot, state)
        if (slot->content.base == REG_BP && fact_equal(slot->address, state->regs[REG_BP]))
            return slot->address.base == BASE_ENTRY;
    return false;
}

/* From the steadiest way to the least: the fewer rows, and the less trust in callees, the better.
 */
static bool find_top(const State *state, const Convention *convention, Rule *rule) {
    int32_t word = convention->word;
    Fact stack = state->regs[REG_SP];
    rule->has_depth = stack.base == BASE_ENTRY;
    rule->depth = rule->has_depth ? -stack.offset : 0;
    if (rule->depth < 0)
        return false;
    if (has_frame_pointer(state))
        return use_register(state, reg_bit(REG_BP), word, rule);
    return use_register(state, reg_bit(REG_SP), word, rule) || use_slot(state, word, rule) ||
           use_register(state, convention->preserved, word, rule) ||
           use_register(state, GENERAL_REGS, word, rule);
}

static void find_saved(const State *state, const Convention *convention, Rule *rule) {
    RegSet sought = convention->preserved;
    FOR_EACH_SLOT (slot, state) {
        if (slot->content.base >= REG_COUNT || !(sought & reg_bit(slot->content.base)))
            continue;
        Reg reg = (Reg)slot->content.base;
        bool is_fixed = slot->address.base == BASE_ENTRY;
        *(is_fixed ? &rule->under_top : &rule->over_stack) |= reg_bit(reg);
        rule->places[reg] =
            slot->address.offset - (is_fixed ? convention->word : state->regs[REG_SP].offset);
        sought &= ~reg_bit(reg);
    }
    sought &= ~state->intact;
    FOR_EACH_REG (holder, sought ? state->followed & ~state->intact : 0) {
        Fact fact = state->regs[holder];
        if (fact.base < GENERAL_COUNT && fact.offset == 0 && sought & reg_bit(fact.base)) {
            rule->in_register |= reg_bit(fact.base);
            rule->places[fact.base] = (int32_t)holder;
            sought &= ~reg_bit(fact.base);
        }
    }
    rule->lost = sought;
}

typedef struct Walk {
    Frames *frames;
    Rows *rows;
    RegSet watched; /* the registers that the last rule depends on */
} Walk;

/* Returns false if there is no rule. */
static bool add_row(Walk *walk, const State *state, CodeAddress address) {
    const Convention *convention = walk->frames->program.convention;
    Rows *rows = walk->rows;
    if (rows->count == MOST_ROWS)
        return false;
    rows->count -= rows->count > 0 && VECTOR_LAST(rows).address == address;
    VECTOR_RESERVE(walk->frames->program.job, rows, 1);
    Row *row = memset(&rows->items[rows->count], 0, sizeof *row);
    Rule *rule = &row->rule;
    row->address = address;
    if (state->flags & STATE_OUTERMOST) {
        *rule = (Rule){REG_SP, .is_outermost = true, .offset = convention->word};
        if (state->flags & STATE_CALLED)
            return false;
    } else if (find_top(state, convention, rule)) {
        find_saved(state, convention, rule);
    } else {
        return false;
    }
    walk->watched =
        rule->in_register
            ? ~(RegSet)0
            : reg_bit(REG_SP) | reg_bit(rule->base) |
                  (convention->preserved & state->intact & ~(rule->under_top | rule->over_stack));
    rows->count += rows->count == 0 || memcmp(&row[-1].rule, rule, sizeof *rule) != 0;
    return true;
}

static bool may_change_rule(const Walk *walk, const Step *step, const State *after) {
    if (step->kind == STEP_PLAIN)
        return step->writes & walk->watched;
    if (step->kind == STEP_COPY || step->kind == STEP_LOAD)
        return (walk->watched | after->intact) & reg_bit(step->reg) ||
               (step->reg == REG_BP && after->regs[REG_BP].base == BASE_ENTRY);
    return true;
}

/* Returns the address at which there is no rule, or NOWHERE. An instruction of several steps, or
 * with a hint after it, needs one only when they are all done. */
static CodeAddress walk_block(Walk *walk, const Block *block, const State *top) {
    const Program *program = &walk->frames->program;
    State state;
    state_copy(&state, top);
    CodeAddress at = block->start;
    bool is_stale = true;
    for (const Step *step = first_step(program, block); step < end_of_steps(program, block);
         step++) {
        if (is_stale && step->address + step->length > at) {
            if (!add_row(walk, &state, at))
                return at;
            is_stale = false;
        }
        uint32_t slot_count = state.slot_count;
        if (!flow_step(walk->frames, &state, step))
            return NOWHERE;
        is_stale |= state.slot_count != slot_count || may_change_rule(walk, step, &state);
        at = step->address + step->length;
    }
    return is_stale && at < block->end && !add_row(walk, &state, at) ? at : NOWHERE;
}

bool frames_find_rows(Frames *frames, Function *function, Rows *rows) {
    Walk walk = {frames, rows, 0};
    rows->count = 0;
    if (!function->verdict.obstacle && !frames->nodes[function->first].published)
        function->verdict = (Verdict){OBSTACLE_UNREACHED, block_of(frames, function->first)->start};
    for (BlockId id = function->first; id <= function->last && !function->verdict.obstacle; id++) {
        const State *top = frames->nodes[id].published;
        CodeAddress lost = top ? walk_block(&walk, block_of(frames, id), top) : NOWHERE;
        if (lost != NOWHERE)
            function->verdict =
                (Verdict){rows->count < MOST_ROWS ? OBSTACLE_LOST : OBSTACLE_TANGLED, lost};
    }
    return !function->verdict.obstacle;
}
