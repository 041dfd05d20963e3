#include "dump/sweep.h"

#include <assert.h>

/* So many zeros are padding, not `add [rax], al`. */
enum { SHORTEST_ZERO_PADDING = 8 };

const Relocation *relocation_of(const SweepItem *item, const X86DecodedOperand *operand) {
    for (size_t i = 0; i < item->relocation_count; i++) {
        const Relocation *relocation = &item->relocations[i];
        if (relocation->offset == item->place.offset + operand->offset &&
            relocation->width == operand->width)
            return relocation;
    }
    return NULL;
}

/* An object has no addresses yet, so nothing in it is known to wrap. */
uint64_t target_of_operand(const Binary *binary, const SweepItem *item,
                           const X86DecodedOperand *operand) {
    if (binary->kind == BINARY_OBJECT)
        return x86_target_of(&item->decoded, operand, item->address);
    return x86_wrapped_target_of(&item->decoded, operand, binary->bits, item->address);
}

static uint64_t offset_of_relocation(const Section *section, size_t index) {
    const Relocations *all = &section->relocations;
    return index < all->count ? all->items[index].offset : UINT64_MAX;
}

LinearSweep sweep_start(const Binary *binary, SectionOffset start, uint64_t end) {
    const Section *section = binary_section(binary, start.section);
    const DumpLabel *first = label_at_or_after(binary, start);
    return (LinearSweep){.binary = binary,
                         .section = section,
                         .section_address = binary->addresses[start.section],
                         .place = start,
                         .end = end,
                         .relocation_offset = offset_of_relocation(section, 0),
                         .next_label = first,
                         .next_sure_label = first};
}

/* What lies ahead */

/* Where the sweep meets the label, or its own end. */
static uint64_t offset_of_label(const LinearSweep *sweep, const DumpLabel *label) {
    if (label->place.section != sweep->place.section)
        return sweep->end;
    return MIN(label->place.offset, sweep->end);
}

/* Data of no given size runs to the next label. */
static void pass_label(LinearSweep *sweep) {
    const Symbol *symbol = sweep->next_label->symbol;
    sweep->next_label++;
    if (!symbol || symbol->type != SYMBOL_DATA)
        return;
    if (symbol->size > 0)
        sweep->data_end = symbol->value + symbol->size;
    else
        sweep->data_end = offset_of_label(sweep, sweep->next_label);
}

static void pass_labels(LinearSweep *sweep) {
    while (offset_of_label(sweep, sweep->next_label) <= sweep->place.offset)
        pass_label(sweep);
    const DumpLabel *sure = MAX(sweep->next_sure_label, sweep->next_label);
    while (label_is_guessed(sure) && offset_of_label(sweep, sure) < sweep->end)
        sure++;
    sweep->next_sure_label = sure;
    sweep->label_offset = offset_of_label(sweep, sweep->next_label);
    sweep->sure_label_offset = offset_of_label(sweep, sure);
}

static void pass_relocation(LinearSweep *sweep) {
    sweep->next_relocation++;
    sweep->relocation_offset = offset_of_relocation(sweep->section, sweep->next_relocation);
}

/* Items */

/* Gives the item those that start in it. There must be some. */
static void take_relocations(const LinearSweep *sweep, SweepItem *item) {
    size_t end = sweep->next_relocation;
    while (offset_of_relocation(sweep->section, end) < item->place.offset + item->size)
        end++;
    item->relocations = &sweep->section->relocations.items[sweep->next_relocation];
    item->relocation_count = end - sweep->next_relocation;
}

static size_t count_relocated_operands(const SweepItem *item) {
    size_t count = 0;
    for (unsigned i = 0; i < item->decoded.operand_count; i++)
        if (relocation_of(item, &item->decoded.operands[i]))
            count++;
    return count;
}

static bool take_instruction(const LinearSweep *sweep, SweepItem *item) {
    Span code = {item->bytes, (size_t)(sweep->sure_label_offset - item->place.offset)};
    if (!x86_decode(code, sweep->binary->bits, &item->decoded))
        return false;
    item->kind = SWEEP_INSTRUCTION;
    item->size = item->decoded.length;
    item->relocation_count = 0;
    if (item->place.offset + item->size <= sweep->relocation_offset)
        return true;
    take_relocations(sweep, item);
    return count_relocated_operands(item) == item->relocation_count;
}

/* One relocated field, or else at most `size` bytes up to the next. */
static void take_data(const LinearSweep *sweep, SweepItem *item, uint64_t size) {
    item->kind = SWEEP_DATA;
    if (item->place.offset == sweep->relocation_offset) {
        item->relocations = &sweep->section->relocations.items[sweep->next_relocation];
        item->relocation_count = 1;
        item->size = item->relocations->width;
    } else {
        item->relocation_count = 0;
        item->size = MIN(size, sweep->relocation_offset - item->place.offset);
    }
}

/* The zeros are counted only as far as the next relocation, so that none is counted twice. */
static bool take_padding(const LinearSweep *sweep, SweepItem *item, uint64_t room) {
    if (item->bytes[0] != 0 || sweep->decodes_zeros)
        return false;
    take_data(sweep, item, room);
    uint64_t zeros = 0;
    while (zeros < item->size && item->bytes[zeros] == 0)
        zeros++;
    if (zeros < SHORTEST_ZERO_PADDING)
        return false;
    take_data(sweep, item, zeros);
    return true;
}

static bool take_cacheable(const LinearSweep *sweep, SweepItem *item) {
    if (!sweep->notes)
        return false;
    unsigned length = sweep->notes[item->place.offset] & BYTE_CACHEABLE_LENGTH;
    if (length == 0 || length > sweep->sure_label_offset - item->place.offset)
        return false;
    item->kind = SWEEP_CACHEABLE;
    item->size = length;
    item->relocation_count = 0;
    return true;
}

static void take_item(const LinearSweep *sweep, SweepItem *item) {
    if (take_cacheable(sweep, item))
        return;
    uint64_t offset = item->place.offset;
    uint64_t room = sweep->label_offset - offset;
    if (offset < sweep->data_end) {
        take_data(sweep, item, MIN(room, sweep->data_end - offset));
        return;
    }
    if (!section_is_code(sweep->section)) {
        take_data(sweep, item, room);
        return;
    }
    if (take_padding(sweep, item, room))
        return;
    if (!take_instruction(sweep, item))
        take_data(sweep, item, 1);
}

bool sweep_next(LinearSweep *sweep, SweepItem *item) {
    uint64_t offset = sweep->place.offset;
    if (offset >= sweep->end)
        return false;
    if (offset >= sweep->label_offset)
        pass_labels(sweep);
    while (offset > sweep->relocation_offset)
        pass_relocation(sweep);

    /* Copied whole, it would have to wait for the offset that the last call stored. */
    item->place.section = sweep->place.section;
    item->place.offset = offset;
    item->address = sweep->section_address + offset;
    item->bytes = sweep->section->bytes ? sweep->section->bytes + offset : NULL;
    take_item(sweep, item);
    assert(item->size > 0);
    sweep->place.offset += item->size;
    return true;
}
