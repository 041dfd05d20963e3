#include "dump/landmarks.h"

#include "dump/walk.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_spots(Spot a, Spot b) {
    if (a.section != b.section)
        return a.section < b.section ? -1 : 1;
    return (a.offset > b.offset) - (a.offset < b.offset);
}

/* Global names come first, and the shorter of those: printf rather than _IO_printf. */
static int compare_landmarks(const void *left, const void *right) {
    const Landmark *a = left, *b = right;
    int order = compare_spots(a->spot, b->spot);
    if (order != 0 || a->kind != b->kind)
        return order ? order : (int)a->kind - (int)b->kind;
    if (a->symbol && (a->symbol->binding == BINDING_LOCAL) != (b->symbol->binding == BINDING_LOCAL))
        return a->symbol->binding == BINDING_LOCAL ? 1 : -1;
    if (a->name.length != b->name.length)
        return a->name.length < b->name.length ? -1 : 1;
    return a->name.length ? memcmp(a->name.data, b->name.data, a->name.length) : 0;
}

/* Drops what repeats a name, and what was made up for a place that has one. */
static void sort_landmarks(Binary *binary) {
    Landmark *all = binary->landmarks.items;
    size_t kept = 0;
    qsort(all, binary->landmarks.count, sizeof *all, compare_landmarks);
    for (size_t i = 0; i < binary->landmarks.count; i++) {
        if (kept == 0 || compare_spots(all[kept - 1].spot, all[i].spot) != 0 ||
            (all[i].kind <= LANDMARK_SLOT && !text_equal(all[kept - 1].name, all[i].name)))
            all[kept++] = all[i];
    }
    binary->landmarks.count = kept;
}

const Landmark *landmark_from(const Binary *binary, Spot spot) {
    const Landmark *first = binary->landmarks.items;
    for (size_t count = binary->landmarks.count; count > 0; count /= 2) {
        if (compare_spots(first[count / 2].spot, spot) < 0)
            first += count - count / 2;
    }
    return first;
}

const Landmark *landmark_before(const Binary *binary, Spot spot) {
    const Landmark *next = landmark_from(binary, spot);
    if (next < landmarks_end(binary) && compare_spots(next->spot, spot) == 0)
        return next;
    if (next == binary->landmarks.items || next[-1].spot.section != spot.section)
        return NULL;
    return landmark_from(binary, next[-1].spot);
}

const Landmark *landmark_at(const Binary *binary, Spot spot) {
    const Landmark *next = landmark_from(binary, spot);
    return next < landmarks_end(binary) && compare_spots(next->spot, spot) == 0 ? next : NULL;
}

bool is_inner(const Landmark *landmark) {
    const Symbol *symbol = landmark->symbol;
    if (!symbol)
        return landmark->kind == LANDMARK_JUMPED_TO;
    return symbol->binding == BINDING_LOCAL && symbol->type == SYMBOL_PLAIN &&
           memchr(symbol->name.data, '.', symbol->name.length);
}

/* New ones wait here, so that the others stay in order and can be looked up. */
typedef VECTOR(Landmark) Landmarks;

static void add_landmark(const Binary *binary, Landmarks *list, Landmark landmark) {
    Spot spot = landmark.spot;
    if (spot.section < binary->object.sections.count &&
        (spot.offset < binary_section(binary, spot.section)->size ||
         (binary->kind == BINARY_OBJECT && landmark.symbol)))
        VECTOR_PUSH(binary->job, list, landmark);
}

static void merge(Binary *binary, Landmarks *list) {
    VECTOR_RESERVE(binary->job, &binary->landmarks, list->count + 1);
    VECTOR_APPEND(binary->job, &binary->landmarks, list->items, list->count);
    job_free(binary->job, list->items);
    sort_landmarks(binary);
}

/* The slot of a function that is chosen as the program starts is named after its chooser. */
static void gather_slots(Binary *binary) {
    Landmarks found = {0};
    FOR_EACH (Slot, slot, &binary->slots) {
        const Landmark *resolver = landmark_at(binary, binary_locate(binary, 0, slot->resolver));
        if (slot->name.length == 0 && !resolver)
            continue;
        slot->name = slot->name.length > 0 ? slot->name : resolver->name;
        Text name =
            text_format(&binary->job->arena, binary_is_elf(binary) ? "%.*s@got" : "__imp_%.*s",
                        TEXT_ARGS(slot->name));
        add_landmark(binary, &found,
                     (Landmark){binary_locate(binary, 0, slot->address), name, .slot = slot,
                                .kind = LANDMARK_SLOT});
    }
    if (binary->entry)
        add_landmark(binary, &found,
                     (Landmark){binary_locate(binary, 0, binary->entry), TEXT("entry"),
                                .kind = LANDMARK_ENTRY});
    merge(binary, &found);
}

void gather_landmarks(Binary *binary) {
    Landmarks found = {0};
    FOR_EACH (const Symbol, symbol, &binary->object.symbols) {
        if (is_label(symbol))
            add_landmark(binary, &found,
                         (Landmark){{symbol->section, symbol->value},
                                    symbol->name,
                                    symbol,
                                    .kind = LANDMARK_SYMBOL});
    }
    merge(binary, &found);
    if (binary->kind == BINARY_IMAGE)
        gather_slots(binary);
}

/* The slot that an instruction jumps through, or NULL. */
static const Slot *slot_jumped_through(const Binary *binary, const Piece *piece) {
    const X86DecodedOperand *operand = &piece->decoded.operands[0];
    if (piece->decoded.mnemonic != X86_JMP || operand->kind != X86_MEMORY || operand->index ||
        (operand->base && operand->base != X86_EAX + X86_NUMBER_BX))
        return NULL;
    uint64_t address =
        operand->relative
            ? x86_target_of(&piece->decoded, operand, piece->address)
            : (uint32_t)((operand->base ? binary->got : 0) + (uint64_t)operand->value);
    Spot spot = binary_locate(binary, piece->spot.section, address);
    const Landmark *landmark = landmark_from(binary, spot);
    for (; landmark < landmarks_end(binary) && compare_spots(landmark->spot, spot) == 0;
         landmark++) {
        if (landmark->slot)
            return landmark->slot;
    }
    return NULL;
}

/* A thunk is a jump through a slot that nothing runs into, perhaps with an endbr before it. */
static void discover_in_section(const Binary *binary, SectionId id, Landmarks *found) {
    const Section *section = binary_section(binary, id);
    bool is_plt = text_starts_with(section->name, TEXT(".plt"));
    bool is_reached = false;
    Spot start = {id, 0};
    Walk walk = walk_start(binary, start, section->size);
    for (Piece piece; walk_next(&walk, &piece);) {
        if (piece.kind != PIECE_INSTRUCTION)
            continue;
        const X86Decoded *decoded = &piece.decoded;
        const X86DecodedOperand *target = &decoded->operands[0];
        X86Flow flow = x86_flow_of(decoded);
        const Slot *slot = is_plt || !is_reached ? slot_jumped_through(binary, &piece) : NULL;
        if (slot)
            add_landmark(binary, found, (Landmark){start, .slot = slot, .kind = LANDMARK_THUNK});
        if (target->relative && target->kind == X86_IMMEDIATE && piece.relocation_count == 0)
            add_landmark(
                binary, found,
                (Landmark){binary_locate(binary, id, x86_target_of(decoded, target, piece.address)),
                           .kind = flow == X86_FLOW_CALL ? LANDMARK_CALLED : LANDMARK_JUMPED_TO});
        if (decoded->mnemonic == X86_ENDBR64 || decoded->mnemonic == X86_ENDBR32)
            continue;
        start.offset = piece.spot.offset + piece.size;
        if (decoded->mnemonic != X86_NOP && decoded->mnemonic != X86_INT3)
            is_reached = flow != X86_FLOW_JUMP && flow != X86_FLOW_RETURN;
    }
}

static Text make_up_name(const Binary *binary, const Landmark *landmark) {
    Arena *arena = &binary->job->arena;
    if (landmark->slot)
        return text_format(arena, "%.*s%s", TEXT_ARGS(landmark->slot->name),
                           binary_is_elf(binary) ? "@plt" : "");
    return text_format(arena, "%s_%" PRIx64, landmark->kind == LANDMARK_CALLED ? "sub" : "loc",
                       binary->addresses[landmark->spot.section] + landmark->spot.offset);
}

void discover_landmarks(Binary *binary) {
    Landmarks found = {0};
    for (SectionId id = 0; id < binary->object.sections.count; id++) {
        if (holds_code(binary_section(binary, id)))
            discover_in_section(binary, id, &found);
    }
    merge(binary, &found);
    FOR_EACH (Landmark, landmark, &binary->landmarks) {
        if (landmark->name.length == 0)
            landmark->name = make_up_name(binary, landmark);
    }
}
