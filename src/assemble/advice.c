#include "assemble/advice.h"

#include "assemble/format.h"
#include "syntax/literal.h"
#include "x86/explain.h"

typedef struct Translation {
    const char *word, *origin, *ours;
} Translation;

static const char gas[] = "the GNU assembler's", masm[] = "MASM's";

/* Words of other assemblers, and what NASM syntax has instead. */
static const Translation translations[] = {
    {".text", gas, "section .text"},
    {".data", gas, "section .data"},
    {".bss", gas, "section .bss"},
    {".section", gas, "section"},
    {".globl", gas, "global"},
    {".global", gas, "global"},
    {".extern", gas, "extern"},
    {".byte", gas, "db"},
    {".word", gas, "dw"},
    {".short", gas, "dw"},
    {".long", gas, "dd"},
    {".int", gas, "dd"},
    {".quad", gas, "dq"},
    {".ascii", gas, "db \"text\""},
    {".asciz", gas, "db \"text\", 0"},
    {".string", gas, "db \"text\", 0"},
    {".align", gas, "align"},
    {".p2align", gas, "align, with the boundary itself"},
    {".equ", gas, "NAME equ VALUE"},
    {".set", gas, "NAME equ VALUE"},
    {".include", gas, "%include"},
    {".macro", gas, "%macro"},
    {".intel_syntax", gas, "nothing: this is Intel syntax already"},
    {".code", masm, "section .text"},
    {".model", masm, "nothing: -f chooses the format"},
    {".stack", masm, "resb in section .bss"},
    {"assume", masm, "nothing"},
    {"proc", masm, "a label, as in main:"},
    {"endp", masm, "nothing"},
    {"ends", masm, "nothing"},
    {"end", masm, "nothing"},
    {"public", masm, "global"},
    {"extrn", masm, "extern"},
    {"include", masm, "%include"},
    {"macro", masm, "%macro NAME COUNT"},
    {"endm", masm, "%endmacro"},
    {"invoke", masm, "moves into the argument registers, then call"},
    {"offset", masm, "the label alone"},
};

/* What may start a statement, besides mnemonics. */
static const char *const other_operations[] = {
    "db",    "dw",       "dd",     "dq",      "resb",   "resw",   "resd",
    "resq",  "equ",      "times",  "section", "global", "extern", "align",
    "struc", "endstruc", "incbin", "default", "bits",
};

/* Ties between equally near mnemonics go to these, in this order. */
static const char *const common_mnemonics[] = {
    "mov", "add",     "sub", "cmp", "jmp", "call", "ret", "push", "pop", "lea",
    "xor", "syscall", "inc", "dec", "and", "test", "mul", "div",  "int", "jne",
};

static const Translation *find_translation(Text name) {
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (text_equal_ignoring_case(name, text_of(translations[i].word)))
            return &translations[i];
    return NULL;
}

static bool report_foreign_word(Assembler *as, Token token) {
    const Translation *found =
        token.kind == TOKEN_NAME ? find_translation(unit_text(as->unit, token.value)) : NULL;
    if (found)
        error_at(as->unit, at_token(token), "'%s' is %s; in NASM syntax write %s", found->word,
                 found->origin, found->ours);
    return found != NULL;
}

typedef struct Nearest {
    Text name, best;
    unsigned distance; /* of `best`, or one more than is worth suggesting */
} Nearest;

static Nearest start_search(Text name, unsigned limit) {
    return (Nearest){name, TEXT(""), MIN(limit, name.length < 6 ? 1U : 2U) + 1};
}

static void consider(Nearest *nearest, Text candidate) {
    unsigned distance =
        nearest->distance ? text_distance(nearest->name, candidate, nearest->distance - 1) : 0;
    if (distance < nearest->distance)
        *nearest = (Nearest){nearest->name, candidate, distance};
}

static Text nearest_operation(Assembler *as, Atom name, unsigned limit) {
    Nearest nearest = start_search(unit_text(as->unit, atom_folded(&as->unit->atoms, name)), limit);
    for (size_t i = 0; i < COUNT_OF(common_mnemonics); i++)
        consider(&nearest, text_of(common_mnemonics[i]));
    for (size_t i = 0; i < COUNT_OF(other_operations); i++)
        consider(&nearest, text_of(other_operations[i]));
    for (X86Mnemonic mnemonic = 1; mnemonic < x86_mnemonic_limit(); mnemonic++)
        consider(&nearest, x86_mnemonic_name(mnemonic));
    return nearest.best;
}

/* The register that a token such as %eax names in AT&T syntax, or none. */
static X86Register att_register(Assembler *as, Token token) {
    char buffer[LONGEST_RESERVED_WORD];
    if (token.kind != TOKEN_DIRECTIVE)
        return X86_NO_REGISTER;
    return x86_find_register(
        fold_short_name(text_from(unit_text(as->unit, token.value), 1), buffer));
}

static bool report_att_syntax(Assembler *as, const Token *at) {
    while (at->kind != TOKEN_END && !att_register(as, *at))
        at++;
    if (at->kind == TOKEN_END)
        return false;
    error_at(as->unit, at_token(*at), "this is AT&T syntax, and asm reads NASM's");
    note_at(as->unit, NO_PLACE,
            "the destination comes first, with no %%, $ or size suffix: "
            "'movl $1, 8(%%rbx)' is 'mov dword [rbx+8], 1'");
    return true;
}

static bool is_plain_name(Assembler *as, Token token) {
    return token.kind == TOKEN_NAME && !word_of(as, token.value)->reg &&
           word_of(as, token.value)->keyword.kind == KEYWORD_NONE;
}

static bool notice_origin(Assembler *as, Token name) {
    if (!unit_is_word(as->unit, name, "org"))
        return false;
    as->saw_origin = true;
    error_at(as->unit, at_token(name), "'org' is for flat binaries; use -f bin, or drop it");
    return true;
}

static bool report_stray(Assembler *as, const Token *at) {
    if (at->kind != TOKEN_STRAY && at->kind != TOKEN_OPEN_STRING)
        return false;
    error_expected(as->unit, "", *at);
    return true;
}

void report_unknown_operation(Assembler *as, const Token *label, const Token *at) {
    Unit *unit = as->unit;
    const Token *first = label ? label : at;
    if (notice_origin(as, *first) || report_stray(as, at) || report_foreign_word(as, *first) ||
        report_foreign_word(as, *at) || report_att_syntax(as, first))
        return;
    if (first->kind != TOKEN_NAME) {
        error_expected(unit, "an instruction", *first);
        return;
    }
    if (label && at->kind == TOKEN_EQUAL) {
        error_at(unit, at_token(*at), "a constant is defined with equ, not '='");
        return;
    }
    Text nearest = nearest_operation(as, first->value, 2);
    /* In `name bd 1`, the first word is a label after all. */
    if (label && is_plain_name(as, *at) && at[1].kind != TOKEN_COMMA &&
        (!nearest.length || at[1].kind != TOKEN_END) &&
        nearest_operation(as, at->value, 1).length > 0)
        nearest = nearest_operation(as, (first = at)->value, 1);
    const char *name = unit_spell_token(unit, *first);
    if (text_equal_ignoring_case(nearest, text_of(name)))
        error_at(unit, at_token(*first), "'%s' cannot be used like this", name);
    else if (nearest.length > 0)
        error_at(unit, at_token(*first), "unknown instruction '%s'; did you mean '%.*s'?", name,
                 TEXT_ARGS(nearest));
    else
        error_at(unit, at_token(*first), "'%s' is not an instruction, and no macro fits it", name);
}

void report_unknown_directive(Assembler *as, const Token *name) {
    if (!notice_origin(as, *name))
        error_at(as->unit, at_token(*name), "'%s' is not a directive of the %s format",
                 unit_spell_token(as->unit, *name), as->format->name);
}

void report_reserved_label(Assembler *as, const Token *name) {
    const char *text = unit_spell_token(as->unit, *name);
    if (name[1].kind != TOKEN_COLON && unit_keyword(as->unit, name[1]).kind == KEYWORD_NONE)
        error_expected(as->unit, "an instruction", *name);
    else
        error_at(as->unit, at_token(*name), "'%s' is %s; choose another name, or write $%s", text,
                 word_of(as, name->value)->reg ? "a register" : "a reserved word", text);
}

void report_bad_operand(Assembler *as, const Token *at) {
    if (att_register(as, *at))
        report_att_syntax(as, at);
    else if (at->kind == TOKEN_NAME)
        error_at(as->unit, at_token(*at), "'%s' is a reserved word, and cannot stand here",
                 unit_spell_token(as->unit, *at));
    else
        error_expected(as->unit, "a value", *at);
}

bool report_after_operand(Assembler *as, const Token *start, const Token *at) {
    if (report_foreign_word(as, at[-1]) || report_att_syntax(as, start))
        return false;
    if (unit_keyword(as->unit, at[-1]).kind == KEYWORD_PTR)
        return error_at(as->unit, at_token(at[-1]),
                        "'ptr' is MASM's; in NASM syntax write the address in brackets: dword [x]");
    return error_expected(as->unit, "a comma between operands", *at);
}

/* The instruction is fine in `bits`-bit mode, and nothing in the source chose the mode. */
static void suggest_mode(Assembler *as, unsigned bits) {
    AsmFormat format = as->format->id;
    bool is_windows = format == ASM_FORMAT_WIN64 || format == ASM_FORMAT_WIN32;
    if (format == ASM_FORMAT_BIN || bits == 16)
        note_at(as->unit, NO_PLACE, "the mode is %u-bit by default; 'bits %u' changes it",
                as->format->bits, bits);
    else
        note_at(as->unit, NO_PLACE, "for %u-bit code, assemble with -f %s%u", bits,
                is_windows ? "win" : "elf", bits);
}

static Columns columns_at_fault(const Instruction *instruction, const X86Explanation *why) {
    return why->operand == X86_NO_OPERAND ? instruction->columns
                                          : instruction->expressions[why->operand].columns;
}

static void give_advice(Assembler *as, const X86Explanation *why) {
    if (why->advice.length > 0)
        note_at(as->unit, NO_PLACE, "%.*s", TEXT_ARGS(why->advice));
}

bool report_unencodable(Assembler *as, const Instruction *instruction, const X86Mode *mode) {
    if (as->unit->messages.muted)
        return false;
    X86Explanation why = x86_explain_failure(&as->unit->line_arena, &instruction->x86, mode);
    error_at(as->unit, columns_at_fault(instruction, &why), "%.*s", TEXT_ARGS(why.reason));
    give_advice(as, &why);
    if (why.bits && as->mode_is_default)
        suggest_mode(as, why.bits);
    return false;
}

void report_encoding_warnings(Assembler *as, const Instruction *instruction, const X86Mode *mode,
                              uint32_t warnings) {
    for (X86Warning bit = 0; warnings != 0; bit++, warnings >>= 1) {
        Warning class = warnings & 1 ? warning_named(x86_explain_warning(bit).name) : WARNING_COUNT;
        if (class == WARNING_COUNT || !warning_is_on(&as->unit->messages, class))
            continue;
        X86Explanation why =
            x86_explain_warning_in(&as->unit->line_arena, &instruction->x86, mode, bit);
        warn_at(as->unit, class, columns_at_fault(instruction, &why), "%.*s",
                TEXT_ARGS(why.reason));
        give_advice(as, &why);
    }
}

static bool may_be_a_slip(Assembler *as, const Label *label, Token name) {
    Text text = unit_text(as->unit, name.value);
    return !label->is_used && label->linkage == LINKAGE_LOCAL &&
           (find_translation(text) ||
            (*text.data != '.' && nearest_operation(as, name.value, 1).length > 0));
}

static void warn_of_orphan(Assembler *as, uint16_t column) {
    warn_at(as->unit, WARN_LABEL_ORPHAN, (Columns){column, column},
            "a word alone on a line defines a label; add a colon if that is meant");
}

void note_orphan(Assembler *as, LabelId id, Token name) {
    if (as->unit->messages.line_failed)
        return;
    if (warning_is_on(&as->unit->messages, WARN_LABEL_ORPHAN) &&
        may_be_a_slip(as, label_at(as, id), name))
        label_at(as, id)->orphan_name = name.value;
    else
        warn_of_orphan(as, name.column);
}

static void check_orphan(Assembler *as, const Label *label) {
    Token name = {.kind = TOKEN_NAME, .value = label->orphan_name, .column = label->column};
    /* `end` closes a MASM source, but is also a likely label. */
    if (!may_be_a_slip(as, label, name) || unit_is_word(as->unit, name, "end"))
        warn_of_orphan(as, label->column);
    else if (!report_foreign_word(as, name))
        error_at(as->unit, at_token(name),
                 "unknown instruction '%s'; did you mean '%.*s'? For a label, add a colon",
                 unit_spell_token(as->unit, name), TEXT_ARGS(nearest_operation(as, name.value, 1)));
}

static const Label *nearest_label(Assembler *as, Text name) {
    Nearest nearest = start_search(name, 2);
    const Label *best = NULL;
    FOR_EACH (const Label, label, &as->labels) {
        if (!label->name || (!is_defined(as, label) && !is_imported(as, label)))
            continue;
        Text candidate = unit_text(as->unit, label->name);
        if (text_equal_ignoring_case(name, candidate))
            return label;
        consider(&nearest, candidate);
        best = nearest.best.data == candidate.data ? label : best;
    }
    return best;
}

/* A local label of this name under another parent. */
static const Label *namesake(Assembler *as, Text name) {
    const char *dot = memrchr(name.data, '.', name.length);
    FOR_EACH (const Label, label, &as->labels)
        if (dot && is_defined(as, label) &&
            text_ends_with(unit_text(as->unit, label->name),
                           text_from(name, (size_t)(dot - name.data))))
            return label;
    return NULL;
}

static void report_undefined(Assembler *as, const Label *label) {
    Unit *unit = as->unit;
    Text name = unit_text(unit, label->name);
    Columns columns = {label->column, label->column};
    const Label *near = nearest_label(as, name);
    uint64_t number;
    if (near) {
        error_at(unit, columns, "'%.*s' is not defined; did you mean '%.*s'?", TEXT_ARGS(name),
                 TEXT_ARGS(unit_text(unit, near->name)));
    } else if ((near = namesake(as, name))) {
        error_at(unit, columns, "'%.*s' is not defined", TEXT_ARGS(name));
        note_at(unit, near->where.place,
                "a local label belongs to the label above it, so this one is '%.*s'",
                TEXT_ARGS(unit_text(unit, near->name)));
    } else if (ascii_lower(name.data[name.length - 1]) == 'h' &&
               parse_number(name, &number) == NUMBER_FINE) {
        error_at(unit, columns, "'%.*s' is not defined; a number starts with a digit: 0%.*s",
                 TEXT_ARGS(name), TEXT_ARGS(name));
    } else if (as->format->id == ASM_FORMAT_BIN || memchr(name.data, '.', name.length)) {
        error_at(unit, columns, "'%.*s' is not defined", TEXT_ARGS(name));
    } else {
        error_at(unit, columns,
                 "'%.*s' is not defined; if it is in a library or another file, add: extern %.*s",
                 TEXT_ARGS(name), TEXT_ARGS(name));
    }
}

void check_labels(Assembler *as) {
    FOR_EACH (const Label, label, &as->labels) {
        bool is_missing = label->is_used && !is_defined(as, label) && !is_imported(as, label);
        if (!label->orphan_name && (!is_missing || label->is_reported))
            continue;
        messages_recall(as->unit, &label->where);
        if (is_missing)
            report_undefined(as, label);
        else
            check_orphan(as, label);
    }
    messages_recall(as->unit, NULL);
}
