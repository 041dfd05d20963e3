#include "frame/contents/contents.h"

#define CONTENT_REGS REG_RANGE(0, CONTENT_REG_COUNT - 1)

void contents_set_registers(ContentState *state, RegSet set, Content content) {
    FOR_EACH_REG (reg, set & CONTENT_REGS)
        state->regs[reg] = content;
}

void contents_on_entry(ContentState *state, RegSet set, ContentKind kind) {
    *state = (ContentState){.is_ah_unset = kind == CONTENT_UNSET && has_reg(set, REG_AX)};
    contents_set_registers(state, ALL_REGS, UNKNOWN_CONTENT);
    contents_set_registers(state, set, (Content){(uint8_t)kind, .origin = NO_CODE_ADDRESS});
}

void content_let_escape(ContentAnalysis *analysis, Content content) {
    if (content.kind == CONTENT_ADDRESS)
        variables_note_use(&analysis->variables, content.address, VARIABLE_ESCAPES);
}

void contents_let_registers_escape(const ContentCursor *at, RegSet set) {
    FOR_EACH_REG (reg, set & CONTENT_REGS)
        content_let_escape(at->analysis, at->state.regs[reg]);
}

void contents_let_all_escape(ContentCursor *at) {
    contents_let_registers_escape(at, ALL_REGS);
    contents_forget_slots(at, false);
}

/* Slots */

const ContentSlot *contents_slot_at(const ContentState *state, AbstractValue address) {
    for (uint32_t i = 0; i < state->slot_count; i++)
        if (abstract_equal(state->slots[i].address, address))
            return &state->slots[i];
    return NULL;
}

void contents_overwrite(ContentCursor *at, AbstractValue address, uint32_t size) {
    ContentState *state = &at->state;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->slot_count; i++) {
        StackSlot extent = {state->slots[i].address, .size = state->slots[i].size};
        if (!slot_overlaps(&extent, address, size))
            state->slots[kept++] = state->slots[i];
    }
    state->slot_count = kept;
}

void contents_forget_slots(ContentCursor *at, bool only_dynamic) {
    ContentState *state = &at->state;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->slot_count; i++) {
        if (only_dynamic && state->slots[i].address.base != BASE_DYNAMIC_SP)
            state->slots[kept++] = state->slots[i];
        else
            content_let_escape(at->analysis, state->slots[i].content);
    }
    state->slot_count = kept;
}

void contents_store(ContentCursor *at, ContentSlot slot) {
    ContentState *state = &at->state;
    contents_overwrite(at, slot.address, slot.size);
    if (slot.content.kind == CONTENT_UNKNOWN)
        return;
    /* The latest are the likeliest to be arguments. */
    if (state->slot_count == MOST_CONTENT_SLOTS) {
        content_let_escape(at->analysis, state->slots[0].content);
        state->slot_count--;
        memmove(state->slots, state->slots + 1, state->slot_count * sizeof slot);
    }
    state->slots[state->slot_count++] = slot;
}

/* The join */

static bool contents_agree(const Content *a, const Content *b) {
    return a->kind == b->kind && a->size == b->size && a->number == b->number &&
           a->address.section == b->address.section && a->address.offset == b->address.offset;
}

static bool join_content(ContentAnalysis *analysis, Content *content, const Content *other) {
    if (!contents_agree(content, other)) {
        bool was_known = content->kind != CONTENT_UNKNOWN;
        content_let_escape(analysis, *content);
        content_let_escape(analysis, *other);
        *content = UNKNOWN_CONTENT;
        return was_known;
    }
    /* Having no origin is the weaker claim, and NO_CODE_ADDRESS is the highest. */
    bool has_changed =
        other->origin > content->origin || content->was_argument > other->was_argument;
    content->origin = MAX(content->origin, other->origin);
    content->was_argument &= other->was_argument;
    return has_changed;
}

static bool join_content_slots(ContentAnalysis *analysis, ContentState *state,
                               const ContentState *other) {
    for (uint32_t i = 0; i < other->slot_count; i++)
        if (!contents_slot_at(state, other->slots[i].address))
            content_let_escape(analysis, other->slots[i].content);
    bool has_changed = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->slot_count; i++) {
        ContentSlot slot = state->slots[i];
        const ContentSlot *match = contents_slot_at(other, slot.address);
        has_changed |=
            join_content(analysis, &slot.content, match ? &match->content : &UNKNOWN_CONTENT);
        if (slot.content.kind != CONTENT_UNKNOWN)
            state->slots[kept++] = slot;
    }
    state->slot_count = kept;
    return has_changed;
}

bool contents_join(ContentAnalysis *analysis, ContentState *state, const ContentState *other) {
    bool has_changed = state->fresh & ~other->fresh || state->is_ah_unset > other->is_ah_unset;
    state->fresh &= other->fresh;
    state->is_ah_unset &= other->is_ah_unset;
    for (unsigned reg = 0; reg < CONTENT_REG_COUNT; reg++)
        has_changed |= join_content(analysis, &state->regs[reg], &other->regs[reg]);
    has_changed |= join_content_slots(analysis, state, other);
    has_changed |= remainder_join(&state->remainder, other->remainder);
    return has_changed;
}
