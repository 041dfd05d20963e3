#include "assemble/spelling.h"

#include "x86/registers.h"

/* Ties between equally near words go to these, in this order. */
static const char usual_operations[][9] = {
    "mov",    "add",     "sub",   "cmp",   "jmp",      "call",    "ret",    "push",
    "pop",    "lea",     "xor",   "inc",   "dec",      "and",     "test",   "mul",
    "div",    "syscall", "int",   "jne",   "db",       "dw",      "dd",     "dq",
    "resb",   "resw",    "resd",  "resq",  "equ",      "times",   "incbin", "section",
    "global", "extern",  "align", "struc", "endstruc", "default", "bits",
};

static const char sizes[][6] = {"byte", "word", "dword", "qword"};

typedef struct Nearest {
    Text name, best;
    unsigned distance; /* of `best`, or one more than is worth suggesting */
} Nearest;

static Nearest start_search(Text name, unsigned slips) {
    return (Nearest){name, TEXT(""), MIN(slips, name.length < 6 ? 1U : 2U) + 1};
}

static void consider(Nearest *nearest, Text candidate) {
    unsigned distance =
        nearest->distance ? text_distance(nearest->name, candidate, nearest->distance - 1) : 0;
    if (distance < nearest->distance)
        *nearest = (Nearest){nearest->name, candidate, distance};
}

static Text folded_text(Assembler *as, Atom name) {
    return unit_text(as->unit, atom_folded(&as->unit->atoms, name));
}

Text nearest_operation(Assembler *as, Atom name, unsigned slips) {
    Nearest nearest = start_search(folded_text(as, name), slips);
    for (size_t i = 0; i < COUNT_OF(usual_operations); i++)
        consider(&nearest, text_of(usual_operations[i]));
    for (X86Mnemonic mnemonic = 1; mnemonic < x86_mnemonic_limit(); mnemonic++)
        consider(&nearest, x86_mnemonic_name(mnemonic));
    return nearest.best;
}

Text nearest_macro(Assembler *as, Atom name) {
    Text text = unit_text(as->unit, name);
    Nearest nearest = start_search(text, 2);
    for (Atom atom = 1; atom < as->unit->atoms.entries.count; atom++) {
        Text candidate = unit_text(as->unit, atom);
        if (atom == name || !preproc_is_macro(as->preproc, atom))
            continue;
        if (text_equal_ignoring_case(text, candidate))
            return candidate;
        consider(&nearest, candidate);
    }
    return nearest.best;
}

Text nearest_operand_word(Assembler *as, Atom name) {
    Nearest nearest = start_search(folded_text(as, name), 1);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        consider(&nearest, text_of(sizes[i]));
    /* Most short names are one slip from some register of another length. */
    for (unsigned reg = X86_AL; reg < X86_REGISTER_LIMIT; reg++) {
        Text candidate = x86_register_name((X86Register)reg);
        if (candidate.length == nearest.name.length && candidate.length > 2 &&
            (reg < X86_ES || (reg >= X86_XMM0 && reg < X86_K0)))
            consider(&nearest, candidate);
    }
    return nearest.best;
}

const Label *nearest_label(Assembler *as, Text name) {
    Nearest nearest = start_search(name, name.length > 1 ? 2 : 0);
    const Label *best = NULL;
    join_local_names(as); /* or each search would join them anew */
    FOR_EACH (const Label, label, &as->labels) {
        if (!label->name || (!is_defined(as, label) && !is_imported(as, label)))
            continue;
        Text candidate = label_name(as, label);
        if (text_equal_ignoring_case(name, candidate))
            return label;
        consider(&nearest, candidate);
        best = nearest.best.data == candidate.data ? label : best;
    }
    return best;
}
