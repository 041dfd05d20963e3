/* %pragma frame tells the analysis what it cannot see, and %pragma check silences findings. They
 * are pragmas so that NASM, which ignores them, still takes the source. */
#include "assemble/format.h"
#include "assemble/frames.h"
#include "assemble/label.h"
#include "assemble/output.h"

static const Token *refuse(Assembler *as, const char *expected, const Token *at) {
    error_expected(as->unit, expected, *at);
    return NULL;
}

/* Reads [register + number]. */
static const Token *read_place(Assembler *as, const Token *at, FrameHint *hint) {
    static const char expected[] = "a place on the stack, such as [rsp+8] or [ebp-4]";
    Value value;
    if (at->kind != TOKEN_LEFT_BRACKET)
        return refuse(as, expected, at);
    const Token *end = read_critical_value(as, at + 1, &value);
    if (!end)
        return NULL;
    const Term *term = value.terms;
    if (end->kind != TOKEN_RIGHT_BRACKET || value.term_count != 1 || term->kind != TERM_REGISTER ||
        term->factor != 1 || !fits_signed(value.number, 4) ||
        !frames_can_address_by((X86Register)term->id, as->format->id))
        return refuse(as, expected, at);
    hint->base = (X86Register)term->id;
    hint->displacement = (int32_t)value.number;
    return end + 1;
}

static const Token *read_saved(Assembler *as, const Token *at, FrameHint *hint) {
    hint->saved = at->kind == TOKEN_NAME ? word_of(as, at->value)->reg : X86_NO_REGISTER;
    if (!frames_is_preserved(hint->saved, as->format->id))
        return refuse(as, "a register that calls preserve", at);
    return at[1].kind == TOKEN_COMMA ? read_place(as, at + 2, hint) : refuse(as, "a comma", at + 1);
}

const Token *read_frame_pragma(Assembler *as, const Token *at) {
    static const char *const names[] = {[HINT_UNREACHABLE] = "unreachable",
                                        [HINT_RETURN] = "return",
                                        [HINT_SAVED] = "saved",
                                        [HINT_NO_TABLE] = "none"};
    FrameHint hint = {0};
    if (as->format->id == ASM_FORMAT_BIN)
        return NULL;
    while (hint.kind < COUNT_OF(names) && !unit_is_word(as->unit, *at, names[hint.kind]))
        hint.kind++;
    if (hint.kind == COUNT_OF(names))
        return refuse(as, "return, saved, unreachable or none", at);
    at = hint.kind == HINT_RETURN  ? read_place(as, at + 1, &hint)
         : hint.kind == HINT_SAVED ? read_saved(as, at + 1, &hint)
                                   : at + 1;
    Position position = current_position(as);
    hint.section = as->output->section;
    if (at && hint.section != SECTION_ABSOLUTE)
        VECTOR_PUSH(as->job, &as->frame_marks, (FrameMark){position, hint});
    return at;
}

static const Token *read_classes(Assembler *as, const Token *at, uint8_t *classes) {
    *classes = at->kind == TOKEN_END ? UINT8_MAX : 0;
    for (; at->kind != TOKEN_END; at += 1 + (at[1].kind == TOKEN_COMMA)) {
        FindingClass class = 0;
        while (class < FINDING_NO_TABLE &&
               !unit_is_word(as->unit, *at,
                             warning_name(warning_for_finding(class)) + strlen("check-")))
            class ++;
        if (class == FINDING_NO_TABLE)
            return refuse(as, "align, shadow, balance, preserve, varargs, clobber or exit", at);
        *classes |= (uint8_t)(1U << class);
    }
    return at;
}

const Token *read_check_pragma(Assembler *as, const Token *at) {
    bool is_for_line = unit_is_word(as->unit, *at, "skip_line");
    uint8_t classes;
    if (!is_for_line && !unit_is_word(as->unit, *at, "skip_function"))
        return refuse(as, "skip_line or skip_function", at);
    at = read_classes(as, at + 1, &classes);
    Silence *silence = &as->silence;
    if (is_for_line)
        *silence = (Silence){(silence->place.line ? 0 : silence->in_line) | classes,
                             silence->in_function, messages_where(as->unit).site, NO_PLACE};
    else
        silence->in_function |= classes;
    return at;
}
