#include "dump/discover.h"

#include "dump/line_cache.h"
#include "dump/sweep.h"
#include "x86/spell.h"

/* Thunks */

/* The slot that an instruction jumps through, or NULL. In a 32-bit PLT, ebx points at the GOT. */
static const ImportSlot *slot_jumped_through(const Binary *binary, const SweepItem *jump) {
    const X86DecodedOperand *operand = &jump->decoded.operands[0];
    if (operand->kind != X86_MEMORY || operand->index)
        return NULL;
    uint64_t address;
    if (operand->relative)
        address = target_of_operand(binary, jump, operand);
    else if (!operand->base)
        address = (uint32_t)operand->value;
    else if (operand->base == X86_EAX + X86_NUMBER_BX)
        address = (uint32_t)(binary->got + (uint64_t)operand->value);
    else
        return NULL;

    SectionOffset place = binary_find(binary, address);
    if (!binary_contains(binary, place))
        return NULL;
    const DumpLabel *label = label_at_or_after(binary, place);
    for (; label_is_at(label, place); label++)
        if (label->slot)
            return label->slot;
    return NULL;
}

static void note_thunk(const Binary *binary, const SweepItem *jump, SectionOffset start,
                       DumpLabels *thunks) {
    const ImportSlot *slot = slot_jumped_through(binary, jump);
    if (!slot)
        return;
    Text name = text_format(&binary->job->arena, "%.*s%s", TEXT_ARGS(slot->name),
                            binary_is_elf(binary) ? "@plt" : "");
    VECTOR_PUSH(binary->job, thunks,
                (DumpLabel){.kind = DUMP_LABEL_THUNK, .place = start, .name = name});
}

/* Notes */

static void note_target(const Binary *binary, const SweepItem *branch) {
    const X86Decoded *decoded = &branch->decoded;
    uint64_t address = target_of_operand(binary, branch, &decoded->operands[0]);
    SectionOffset place = binary_locate(binary, branch->place.section, address);
    if (!binary_contains(binary, place) || !binary->notes[place.section])
        return;
    bool is_call = x86_flow_of(decoded) == X86_FLOW_CALL;
    binary->notes[place.section][place.offset] |= is_call ? BYTE_CALLED : BYTE_JUMPED_TO;
}

static bool is_resolved_branch(const SweepItem *instruction) {
    const X86DecodedOperand *operand = &instruction->decoded.operands[0];
    return instruction->relocation_count == 0 && operand->relative &&
           operand->kind == X86_IMMEDIATE;
}

/* A thunk is a jump through a slot that nothing runs into, perhaps with an endbr before it. */
static void read_code(const Binary *binary, SectionId id, DumpLabels *thunks) {
    const Section *section = binary_section(binary, id);
    uint8_t *notes = binary->notes[id];
    bool is_plt = text_starts_with(section->name, TEXT(".plt"));
    bool is_run_into = false;
    SectionOffset thunk_start = {id, 0};
    LinearSweep sweep = sweep_start(binary, thunk_start, section->size);
    SweepItem item;
    while (sweep_next(&sweep, &item)) {
        X86Mnemonic mnemonic = X86_NOP; /* data is taken for padding */
        if (item.kind == SWEEP_INSTRUCTION) {
            mnemonic = item.decoded.mnemonic;
            if (is_resolved_branch(&item))
                note_target(binary, &item);
            else if (line_is_cacheable(section, &item))
                notes[item.place.offset] |= (uint8_t)item.size;
        }
        if (mnemonic == X86_JMP && (is_plt || !is_run_into))
            note_thunk(binary, &item, thunk_start, thunks);
        if (mnemonic == X86_ENDBR64 || mnemonic == X86_ENDBR32)
            continue;
        thunk_start.offset = item.place.offset + item.size;
        bool is_padding = mnemonic == X86_NOP || mnemonic == X86_INT3;
        if (!is_padding)
            is_run_into = mnemonic != X86_JMP && mnemonic != X86_RET;
    }
}

/* Branch targets */

/* printf would add 15% to a dump of libc. */
static Text name_after_address(Arena *arena, Text stem, uint64_t address) {
    unsigned digits = x86_hex_digits(address);
    char *name = arena_allocate(arena, stem.length + digits);
    memcpy(name, stem.data, stem.length);
    x86_write_hex(name + stem.length, address, digits);
    return (Text){name, stem.length + digits};
}

static void list_targets(const Binary *binary, SectionId id, DumpLabels *targets) {
    const uint8_t *notes = binary->notes[id];
    uint64_t size = binary_section(binary, id)->size;
    for (uint64_t at = 0; at < size; at++) {
        if (!(notes[at] & (BYTE_CALLED | BYTE_JUMPED_TO)))
            continue;
        bool is_called = notes[at] & BYTE_CALLED;
        Text stem = is_called ? TEXT("sub_") : TEXT("loc_");
        Text name = name_after_address(&binary->job->arena, stem, binary->addresses[id] + at);
        DumpLabelKind kind = is_called ? DUMP_LABEL_CALLED : DUMP_LABEL_JUMPED_TO;
        VECTOR_PUSH(binary->job, targets,
                    (DumpLabel){.kind = kind, .place = {id, at}, .name = name});
    }
}

void discover_labels(Binary *binary) {
    size_t count = binary->object.sections.count;
    binary->notes = ARENA_ARRAY(&binary->job->arena, uint8_t *, count);
    for (SectionId id = 0; id < count; id++) {
        const Section *section = binary_section(binary, id);
        if (section_is_code(section))
            binary->notes[id] = job_allocate_zeroed(binary->job, (size_t)section->size, 1);
    }

    DumpLabels thunks = {0};
    for (SectionId id = 0; id < count; id++)
        if (binary->notes[id])
            read_code(binary, id, &thunks);
    add_labels(binary, &thunks);

    DumpLabels targets = {0};
    for (SectionId id = 0; id < count; id++)
        if (binary->notes[id])
            list_targets(binary, id, &targets);
    merge_labels(binary, &targets);
}
