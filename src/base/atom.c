#include "base/atom.h"

enum { FEWEST_SLOTS = 256 };

Atoms atoms_new(Job *job, size_t expected) {
    size_t slot_count = FEWEST_SLOTS;
    while (slot_count < 2 * expected && slot_count < UINT32_MAX / 2)
        slot_count *= 2;
    Atoms atoms = {
        .job = job,
        .slots = job_allocate_zeroed(job, slot_count, sizeof(AtomSlot)),
        .slot_mask = (uint32_t)slot_count - 1,
    };
    VECTOR_RESERVE(job, &atoms.entries, slot_count / 2);
    VECTOR_PUSH(job, &atoms.entries, (AtomEntry){.data = ""});
    return atoms;
}

/* The slot that holds `text`, or the empty one where it belongs. */
static inline AtomSlot *find_slot(const Atoms *atoms, Text text, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        AtomSlot *slot = &atoms->slots[at & atoms->slot_mask];
        if (slot->atom == NO_ATOM ||
            (slot->hash == hash && text_equal(atom_text(atoms, slot->atom), text)))
            return slot;
    }
}

static void double_slots(Atoms *atoms) {
    if (atoms->slot_mask > UINT32_MAX / 2)
        job_abandon(atoms->job, ASM_OUT_OF_MEMORY);
    uint32_t mask = atoms->slot_mask * 2 + 1;
    AtomSlot *slots = job_allocate_zeroed(atoms->job, (size_t)mask + 1, sizeof(AtomSlot));
    for (const AtomSlot *old = atoms->slots; old <= atoms->slots + atoms->slot_mask; old++) {
        if (old->atom == NO_ATOM)
            continue;
        uint32_t at = old->hash;
        while (slots[at & mask].atom != NO_ATOM)
            at++;
        slots[at & mask] = *old;
    }
    job_free(atoms->job, atoms->slots);
    atoms->slots = slots;
    atoms->slot_mask = mask;
}

static NOINLINE Atom add(Atoms *atoms, AtomSlot *slot, Text text, uint32_t hash) {
    if (text.length == 0)
        return NO_ATOM;
    if (text.length > UINT32_MAX)
        job_abandon(atoms->job, ASM_OUT_OF_MEMORY);
    Atom atom = (Atom)atoms->entries.count;
    VECTOR_PUSH(atoms->job, &atoms->entries,
                (AtomEntry){text.data, (uint32_t)text.length, NO_ATOM});
    *slot = (AtomSlot){hash, atom};
    if (atom > atoms->slot_mask / 2)
        double_slots(atoms);
    return atom;
}

Atom atom_intern(Atoms *atoms, Text text) {
    uint32_t hash = text_hash(text);
    AtomSlot *slot = find_slot(atoms, text, hash);
    return slot->atom ? slot->atom : add(atoms, slot, text_copy(&atoms->job->arena, text), hash);
}

Atom atom_intern_in_place(Atoms *atoms, Text text) {
    uint32_t hash = text_hash(text);
    AtomSlot *slot = find_slot(atoms, text, hash);
    return slot->atom ? slot->atom : add(atoms, slot, text, hash);
}

Atom atom_find(const Atoms *atoms, Text text) {
    return find_slot(atoms, text, text_hash(text))->atom;
}

Atom atom_fold_first_time(Atoms *atoms, Atom atom) {
    Text text = atom_text(atoms, atom);
    size_t same = 0;
    while (same < text.length && ascii_lower(text.data[same]) == text.data[same])
        same++;
    Atom folded = atom;
    if (same < text.length) {
        char *lower = arena_allocate(&atoms->job->arena, text.length + 1);
        for (size_t i = 0; i < text.length; i++)
            lower[i] = ascii_lower(text.data[i]);
        lower[text.length] = '\0';
        folded = atom_intern_in_place(atoms, (Text){lower, text.length});
    }
    atoms->entries.items[atom].folded = folded;
    return folded;
}
