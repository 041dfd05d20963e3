/* Advice on a line that cannot be parsed. */
#include "assemble/advice.h"

#include "assemble/foreign.h"
#include "assemble/format.h"
#include "assemble/spelling.h"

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

/* `1st:`, `my-loop:` or `my label:` */
static bool report_malformed_label(Assembler *as, const Token *first) {
    const Token *at = first;
    while (is_plain_name(as, *at) || token_is_integer(*at) || at->kind == TOKEN_MINUS)
        at++;
    if (at == first || at->kind != TOKEN_COLON)
        return false;
    error_at(as->unit, at_tokens(tokens_between(first, at)),
             token_is_integer(*first) ? "a label cannot start with a digit"
                                      : "a label is one word; join its parts with '_'");
    return true;
}

/* `count: 5`, or MASM's `count DWORD 5` */
static bool report_bare_data(Assembler *as, const Token *at) {
    Keyword keyword = unit_keyword(as->unit, *at);
    bool has_size = keyword.kind == KEYWORD_SIZE && keyword.detail <= 8;
    if (has_size && at[1].kind != TOKEN_LEFT_BRACKET)
        error_at(as->unit, at_token(*at), "'%s' for data is MASM syntax; write 'd%c'",
                 unit_spell_token(as->unit, *at), "bwdq"[floor_log2(keyword.detail)]);
    else if (at->kind == TOKEN_STRING || at->kind == TOKEN_FLOAT || token_is_integer(*at))
        error_at(as->unit, at_token(*at),
                 "expected an instruction; data needs 'db', 'dw', 'dd' or 'dq' before it");
    else
        return false;
    return true;
}

static bool suggest_operation(Assembler *as, Token word, Text nearest) {
    const char *name = unit_spell_token(as->unit, word);
    if (text_equal_ignoring_case(nearest, text_of(name)) && !is_plain_name(as, word))
        error_at(as->unit, at_token(word), "'%s' cannot be used like this", name);
    else if (nearest.length > 0)
        error_at(as->unit, at_token(word), "unknown instruction '%s'; did you mean '%.*s'?", name,
                 TEXT_ARGS(nearest));
    return nearest.length > 0;
}

/* In `name bd 1`, the first word is a label after all. */
static bool report_second_word(Assembler *as, const Token *at, bool first_is_near) {
    return is_plain_name(as, *at) && at[1].kind != TOKEN_COMMA &&
           (!first_is_near || at[1].kind != TOKEN_END) &&
           (report_foreign_word(as, *at) ||
            suggest_operation(as, *at, nearest_operation(as, at->value, 1)));
}

/* A name that the line was meant to define is not reported again where it is used. */
static void excuse(Assembler *as, Token name) {
    if (is_plain_name(as, name)) {
        LabelId id = find_label(as, name);
        label_at(as, id)->is_reported = true;
    }
}

static void report_unknown_word(Assembler *as, const Token *first, const Token *at) {
    Text nearest = nearest_operation(as, first->value, 1);
    if (nearest.length == 0)
        nearest = nearest_macro(as, first->value);
    if (nearest.length == 0)
        nearest = nearest_operation(as, first->value, 2);
    for (const Token *name = at; text_equal(nearest, TEXT("extern")) && name->kind != TOKEN_END;)
        excuse(as, *name++);
    if ((at != first && report_second_word(as, at, nearest.length > 0)) ||
        report_att_suffix(as, *first) || suggest_operation(as, *first, nearest) ||
        report_malformed_label(as, first) ||
        (at != first && at[1].kind != TOKEN_COMMA && report_bare_data(as, at)))
        return;
    error_at(as->unit, at_token(*first), "unknown instruction '%s'",
             unit_spell_token(as->unit, *first));
    note_at(as->unit, NO_PLACE, "a label needs a colon, and a macro must be defined above its use");
}

void report_unknown_operation(Assembler *as, const Token *label, const Token *at) {
    const Token *first = label ? label : at;
    if (notice_origin(as, *first) || as->unit->messages.muted)
        return;
    excuse(as, *first);
    if (report_stray(as, at) || report_foreign_word(as, *first) || report_att_register(as, first))
        return;
    if (label && at->kind == TOKEN_EQUAL)
        error_at(as->unit, at_token(*at), "a constant is defined with 'equ', not '='");
    else if (label && unit_is_word(as->unit, *at, "proc"))
        report_foreign_word(as, *at);
    else if (!label && is_plain_name(as, *at) && at[1].kind == TOKEN_COLON)
        error_at(as->unit, at_token(*at), "a label must come first on its line");
    else if (is_plain_name(as, *first))
        report_unknown_word(as, first, at);
    else if (!report_malformed_label(as, first) && !report_bare_data(as, first))
        error_expected(as->unit, "an instruction", *first);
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
        error_at(as->unit, at_token(*name), "'%s' is %s; choose another name, or write '$%s'", text,
                 word_of(as, name->value)->reg ? "a register" : "a reserved word", text);
}

void report_bad_operand(Assembler *as, const Token *at) {
    if (at->kind == TOKEN_DIRECTIVE && report_att_register(as, at))
        return;
    if (at->kind == TOKEN_NAME)
        error_at(as->unit, at_token(*at), "'%s' is a reserved word, and cannot stand here",
                 unit_spell_token(as->unit, *at));
    else
        error_expected(as->unit, "a value", *at);
    if (at->kind == TOKEN_LEFT_BRACKET)
        note_at(as->unit, NO_PLACE,
                "brackets go round a whole operand of an instruction; %%define can name one");
}

bool report_after_operand(Assembler *as, const Token *start, const Token *at) {
    KeywordKind kind = unit_keyword(as->unit, *start).kind;
    if (report_foreign_word(as, at[-1]) || report_att_register(as, start))
        return false;
    if (kind != KEYWORD_NONE && kind <= KEYWORD_EQU && start[-1].kind == TOKEN_NAME)
        return error_at(as->unit, at_token(start[-1]),
                        "'%s' is an instruction; as a label it needs a colon",
                        unit_spell_token(as->unit, start[-1]));
    return error_expected(as->unit, "a comma between operands", *at);
}
