/* %pragma frame tells the analysis of frames what it cannot see, and %pragma check silences
 * findings. They are pragmas so that NASM, which ignores them, still takes the source. */
#include "base/sort.h"
#include "nasm/pragma.h"
#include "nasm/section.h"
#include "nasm/value.h"

#include <stdlib.h>

/* %pragma frame */

static bool is_stack_address(const Nasm *nasm, const Value *value) {
    const Term *term = &value->terms[0];
    if (value->term_count != 1 || term->kind != TERM_REGISTER || term->factor != 1)
        return false;
    return fits_signed(value->number, sizeof(int32_t)) &&
           frames_can_address_by((X86Register)term->id, nasm->target->format);
}

/* Reads [register + number]. */
static const Token *read_stack_address(Nasm *nasm, const Token *at, FrameHint *hint) {
    static const char expected[] = "a place on the stack, such as [rsp+8] or [ebp-4]";
    if (at->kind != TOKEN_LEFT_BRACKET)
        return refuse_token(nasm->unit, expected, at);
    Value value;
    const Token *end = read_value_now(nasm, at + 1, &value);
    if (!end)
        return NULL;
    if (end->kind != TOKEN_RIGHT_BRACKET || !is_stack_address(nasm, &value))
        return refuse_token(nasm->unit, expected, at);
    hint->base = (X86Register)value.terms[0].id;
    hint->displacement = (int32_t)value.number;
    return end + 1;
}

static const Token *read_saved_register(Nasm *nasm, const Token *at, FrameHint *hint) {
    hint->saved = word_at(&nasm->syntax, at)->reg;
    if (!frames_is_preserved(hint->saved, nasm->target->format))
        return refuse_token(nasm->unit, "a register that calls preserve", at);
    if (at[1].kind != TOKEN_COMMA)
        return refuse_token(nasm->unit, "a comma", at + 1);
    return read_stack_address(nasm, at + 2, hint);
}

static const Token *read_hint(Nasm *nasm, const Token *at, FrameHint *hint) {
    static const char *const names[] = {[HINT_UNREACHABLE] = "unreachable",
                                        [HINT_RETURN] = "return",
                                        [HINT_SAVED] = "saved",
                                        [HINT_NO_TABLE] = "none"};
    size_t kind = find_word(nasm->unit, *at, names, COUNT_OF(names));
    if (kind == COUNT_OF(names))
        return refuse_token(nasm->unit, "return, saved, unreachable or none", at);
    hint->kind = (FrameHintKind)kind;
    if (kind == HINT_RETURN)
        return read_stack_address(nasm, at + 1, hint);
    if (kind == HINT_SAVED)
        return read_saved_register(nasm, at + 1, hint);
    return at + 1;
}

const Token *read_frame_pragma(Nasm *nasm, const Token *at) {
    if (nasm->target->family == FAMILY_FLAT)
        return NULL;
    FrameHint hint = {0};
    const Token *end = read_hint(nasm, at, &hint);
    if (!end)
        return NULL;
    need_section(nasm);
    hint.section = nasm->section;
    if (hint.section != SECTION_ABSOLUTE)
        VECTOR_PUSH(nasm->job, &nasm->frame_hints, (PlacedHint){core_position(nasm->core), hint});
    return end;
}

static int compare_hints(const void *left, const void *right) {
    const FrameHint *a = left;
    const FrameHint *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->saved - b->saved;
}

FrameHints nasm_frame_hints(const Nasm *nasm) {
    FrameHints hints = {0};
    FOR_EACH (const PlacedHint, placed, &nasm->frame_hints) {
        FrameHint hint = placed->hint;
        hint.offset = (uint64_t)core_address(nasm->core, placed->position);
        VECTOR_PUSH(nasm->job, &hints, hint);
    }
    VECTOR_SORT(nasm->job, &hints, compare_hints);
    return hints;
}

/* %pragma check */

/* A class goes by the name of its warning, less the prefix. Returns 0 for any other word. */
static uint16_t class_bit_named(const Nasm *nasm, Token word) {
    for (FindingClass class = 0; class < FINDING_NO_TABLE; class ++) {
        const char *name = warning_name(warning_for_finding(class)) + strlen("check-");
        if (is_word(nasm->unit, word, name))
            return (uint16_t)(1U << class);
    }
    return 0;
}

/* No names at all mean every class. */
static const Token *read_classes(Nasm *nasm, const Token *at, uint16_t *classes) {
    *classes = at->kind == TOKEN_END ? UINT16_MAX : 0;
    while (at->kind != TOKEN_END) {
        uint16_t bit = class_bit_named(nasm, *at);
        if (bit == 0)
            return refuse_token(nasm->unit,
                                "align, shadow, balance, preserve, varargs, clobber, exit, "
                                "argument, string, syscall, divide or size",
                                at);
        *classes |= bit;
        at++;
        if (at->kind == TOKEN_COMMA)
            at++;
    }
    return at;
}

const Token *read_check_pragma(Nasm *nasm, const Token *at) {
    bool is_for_line = is_word(nasm->unit, *at, "skip_line");
    if (!is_for_line && !is_word(nasm->unit, *at, "skip_function"))
        return refuse_token(nasm->unit, "skip_line or skip_function", at);
    uint16_t classes;
    const Token *end = read_classes(nasm, at + 1, &classes);
    Silence *silence = &nasm->silence;
    if (!is_for_line) {
        silence->in_function |= classes;
        return end;
    }
    bool is_for_earlier_line = silence->place.line != 0;
    if (is_for_earlier_line)
        silence->in_line = 0;
    silence->in_line |= classes;
    silence->site = messages_where(nasm->unit).site;
    silence->place = NO_PLACE;
    return end;
}

/* The line of the macro or file at `site` that `where` stems from, or NO_PLACE. */
static Place place_within(const Sources *sources, Where where, CallSiteId site) {
    while (where.site != 0 && where.site != site) {
        const CallSite *call = &sources->sites.items[where.site];
        where.place = call->place;
        where.site = call->outer;
    }
    return where.site == site ? where.place : NO_PLACE;
}

/* A line that calls a macro is silenced with all that it expands to. */
LineOrigin take_line_origin(Nasm *nasm) {
    Silence *silence = &nasm->silence;
    LineOrigin origin = {messages_where(nasm->unit), .silenced_in_function = silence->in_function};
    if (silence->in_line != 0) {
        Place place = place_within(&nasm->unit->sources, origin.where, silence->site);
        if (silence->place.line == 0)
            silence->place = place;
        if (place.line != 0 && place_equal(place, silence->place))
            origin.silenced = silence->in_line;
    }
    silence->in_line = origin.silenced;
    silence->in_function = 0;
    return origin;
}
