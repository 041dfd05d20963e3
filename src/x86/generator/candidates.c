/* Works out the decoder's index: for each form, its opcodes and the facts that rule it out. */
#include "x86/generator/generator.h"

#include <stdlib.h>

enum { PREFIX_66 = 1, NOP_OPCODE = 0x90 };

/* All of a range of `count` facts but the one that is `wanted`. */
static uint64_t all_but(X86Fact first, unsigned count, unsigned wanted) {
    return (x86_fact(first + count) - x86_fact(first)) & ~x86_fact(first + wanted);
}

/* Whether 66, F2 and F3 can only be part of the opcode. */
static bool has_fixed_prefix(const X86Form *form) {
    return !(form->flags & X86_FORM_LEGACY) || (form->flags & X86_FORM_NO_PREFIX);
}

typedef enum Verdict { SUITS, IS_IGNORED, RULES_OUT } Verdict;

static Verdict judge_sizes(const X86Form *form, unsigned mode_bits, bool has_66, bool has_w) {
    bool needs_w = form->flags & X86_FORM_W;
    bool needs_66 = form->prefix == PREFIX_66;
    bool resized = has_66 && !needs_66;
    if ((form->flags & (mode_bits == 64 ? X86_FORM_NO_64 : X86_FORM_ONLY_64)) ||
        (needs_66 && !has_66) || (resized && has_fixed_prefix(form)) || (needs_w && !has_w))
        return RULES_OUT;
    if (!(form->flags & X86_FORM_LEGACY))
        return has_w == needs_w || (form->flags & X86_FORM_W_IGNORED) ? SUITS : RULES_OUT;
    /* A 66 that belongs to the opcode cannot also choose a size. */
    unsigned bits = x86_operand_bits(needs_66 ? 32 : mode_bits, resized, has_w);
    if (form->operand_bits == 64 ? bits == 16 : form->operand_bits && form->operand_bits != bits)
        return RULES_OUT;
    return has_w != needs_w || (resized && (has_w || !form->operand_bits)) ? IS_IGNORED : SUITS;
}

static void judge_prefixes(const X86Form *form, X86Candidate *candidate) {
    for (unsigned state = 0; state < 12; state++) {
        Verdict verdict = judge_sizes(form, 16U << state / 4, state & 2, state & 1);
        candidate->rejects |= verdict == RULES_OUT ? x86_fact(X86_FACT_SIZES + state) : 0;
        candidate->ignores |= verdict == IS_IGNORED ? 1U << (X86_FACT_SIZES + state) : 0;
    }
    uint64_t other_repeats = all_but(X86_FACT_REPEAT, 3, form->prefix ? form->prefix - 1U : 0);
    if (form->prefix || has_fixed_prefix(form))
        candidate->rejects |= other_repeats;
    else
        candidate->ignores |= (uint32_t)other_repeats;
    if (form->address_bits)
        candidate->rejects |= all_but(X86_FACT_ADDRESS_BITS, 3, form->address_bits / 32U);
    candidate->rejects |= x86_fact(X86_FACT_WAIT + !(form->flags & X86_FORM_WAITS));
}

static uint64_t rejected_modrm(const Entry *entry) {
    const X86Form *form = &entry->form;
    const X86Shape *shape = &entry->shape;
    if (!(form->flags & X86_FORM_MODRM))
        return form->flags & X86_FORM_SUFFIX ? all_but(X86_FACT_DIGIT, 8, form->suffix >> 3 & 7) |
                                                   all_but(X86_FACT_RM, 9, form->suffix & 7)
                                             : 0;
    uint64_t rejects = 0;
    if (shape->roles[X86_ROLE_REG] == X86_UNUSED_ROLE)
        rejects |= all_but(X86_FACT_DIGIT, 8, form->digit);
    if (shape->roles[X86_ROLE_RM] == X86_UNUSED_ROLE)
        return rejects | all_but(X86_FACT_RM, 9, 0);
    const X86Parameter *rm = &shape->parameters[shape->roles[X86_ROLE_RM]];
    if (!x86_takes_memory(rm))
        return rejects | x86_fact(X86_FACT_MEMORY);
    if (rm->kind != X86_TAKES_MEMORY || !rm->class)
        rejects |= all_but(X86_FACT_RM, 9, 8);
    if (rm->kind == X86_TAKES_VSIB)
        rejects |= x86_fact(X86_FACT_NO_SIB);
    return rejects;
}

static uint64_t rejected_vector_fields(const Entry *entry) {
    const X86Form *form = &entry->form;
    const X86Shape *shape = &entry->shape;
    unsigned rm = shape->roles[X86_ROLE_RM];
    uint64_t rejects = form->flags & X86_FORM_L_IGNORED ? x86_fact(X86_FACT_LENGTH + 3)
                                                        : all_but(X86_FACT_LENGTH, 4, form->length);
    if (!(form->flags & (X86_FORM_ROUNDS | X86_FORM_SAE)))
        rejects |= x86_fact(X86_FACT_LENGTH + X86_LENGTH_IS_ROUNDING);
    if (shape->roles[X86_ROLE_VVVV] == X86_UNUSED_ROLE)
        rejects |= x86_fact(X86_FACT_VVVV);
    if (!x86_accepts(shape, 0, X86_HAS_MASK))
        rejects |= x86_fact(X86_FACT_MASK);
    if (!x86_accepts(shape, 0, X86_HAS_ZEROING))
        rejects |= x86_fact(X86_FACT_ZEROING);
    if (rm == X86_UNUSED_ROLE || !shape->parameters[rm].broadcast)
        rejects |= x86_fact(X86_FACT_BROADCAST);
    return rejects;
}

static X86Scheme scheme_of(const X86Form *form) {
    return (X86Scheme)floor_log2(form->flags & (X86_FORM_EVEX * 2 - 1));
}

static void add_placings(Generator *generator, const Entry *entry) {
    const X86Form *form = &entry->form;
    Placing placing = {.key = x86_opcode_row(scheme_of(form), form->map) * 256 + form->opcode,
                       .has_register = entry->shape.roles[X86_ROLE_OPCODE] != X86_UNUSED_ROLE,
                       .order = entry->order,
                       .candidate = {rejected_modrm(entry) | rejected_vector_fields(entry), 0,
                                     (uint16_t)(entry - generator->entries.items),
                                     entry->mnemonic}};
    judge_prefixes(form, &placing.candidate);
    /* With REX.B, 90 is no longer a nop but an exchange with r8. */
    if (placing.key == NOP_OPCODE && !placing.has_register)
        placing.candidate.rejects |= x86_fact(X86_FACT_REX_B);
    for (unsigned i = 0; i < (placing.has_register ? 8U : 1U); i++, placing.key++)
        VECTOR_PUSH(generator->job, &generator->placings, placing);
}

/* The order of the table, but that an opcode of its own beats one that holds a register. */
static int compare_placings(const void *left, const void *right) {
    const Placing *a = left;
    const Placing *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->has_register != b->has_register)
        return a->has_register - b->has_register;
    return a->order < b->order ? -1 : 1;
}

void place_candidates(Generator *generator) {
    FOR_EACH (const Entry, entry, &generator->entries) {
        if (!(entry->form.flags & X86_FORM_ALIAS))
            add_placings(generator, entry);
    }
    qsort(generator->placings.items, generator->placings.count, sizeof(Placing), compare_placings);
}
