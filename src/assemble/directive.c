/* The directives in brackets. Their plain forms are standard macros that call these. */
#include "assemble/advice.h"
#include "assemble/format.h"
#include "assemble/fragment.h"
#include "assemble/frames.h"
#include "assemble/listing.h"
#include "assemble/statement.h"

/* For a directive that takes text rather than tokens. */
static Text take_rest(Assembler *as, const Token **at) {
    Tokens rest = tokens_to_end(*at);
    *at += rest.count;
    return unit_spell(as->unit, rest);
}

static const Token *refuse(Assembler *as, const char *expected, const Token *at) {
    error_expected(as->unit, expected, *at);
    return NULL;
}

static const Token *set_section(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    Text name = take_word(as, &at);
    enter_section(as, name.length > 0 ? name : TEXT(".text"), at);
    return NULL;
}

static const Token *set_absolute(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    Value value;
    Position start;
    const Token *end = read_critical_value(as, at, &value);
    if (end && !position_of_value(as, &value, &start))
        return refuse(as, "a number or an address", at);
    if (end) {
        as->absolute = (Output){.reserved = start.offset,
                                .base = start.base,
                                .anchor = start.anchor,
                                .section = SECTION_ABSOLUTE};
        as->output = &as->absolute;
    }
    return end;
}

static const Token *raise_alignment(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    uint64_t alignment;
    at = read_alignment(as, at, &alignment);
    if (at && current_output(as)->section != SECTION_ABSOLUTE) {
        Section *section = section_of(as, as->output);
        section->alignment = MAX(section->alignment, alignment);
    }
    return at;
}

static const Token *pad(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    return read_padding(as, at);
}

static const Token *set_bits(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    int64_t bits = 0;
    const Token *end = read_critical_number(as, at, &bits);
    if (end && bits != 16 && bits != 32 && bits != 64)
        return refuse(as, "16, 32 or 64", at);
    if (end) {
        as->mode.bits = (uint8_t)bits;
        as->mode_is_default = false;
    }
    return end;
}

static const Token *set_default(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    static const char *const words[] = {"abs", "rel", "nobnd", "bnd"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (unit_is_word(as->unit, *at, words[i])) {
            *(i < 2 ? &as->mode.default_rel : &as->mode.default_bnd) = i % 2;
            return at[1].kind == TOKEN_COMMA ? set_default(as, at + 2, 0) : at + 1;
        }
    return refuse(as, "rel, abs, bnd or nobnd", at);
}

static const Token *set_cpu(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    const Token *start = at;
    return x86_select_cpu(&as->mode.cpu, take_rest(as, &at))
               ? at
               : refuse(as, "a processor such as 386 or x64, or a flag such as noevex", start);
}

static const Token *set_float_mode(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    static const char *const roundings[] = {[ROUND_NEAREST] = "near",
                                            [ROUND_DOWN] = "down",
                                            [ROUND_UP] = "up",
                                            [ROUND_TO_ZERO] = "zero"};
    Unit *unit = as->unit;
    for (size_t i = 0; i < COUNT_OF(roundings); i++)
        if (unit_is_word(unit, *at, roundings[i])) {
            unit->float_mode.rounding = (FloatRounding)i;
            return at + 1;
        }
    if (unit_is_word(unit, *at, "default"))
        unit->float_mode = (FloatMode){ROUND_NEAREST, false};
    else if (unit_is_word(unit, *at, "daz") || unit_is_word(unit, *at, "nodaz"))
        unit->float_mode.flush_denormals = unit_is_word(unit, *at, "daz");
    else
        return refuse(as, "near, up, down, zero, daz, nodaz or default", at);
    return at + 1;
}

static const Token *declare(Assembler *as, const Token *at, unsigned linkage) {
    if (at->kind != TOKEN_NAME)
        return refuse(as, "the name of a symbol", at);
    LabelId label = find_label(as, *at);
    declare_label(as, label, *at++, linkage);
    if (linkage == LINKAGE_COMMON && !(at = read_symbol_size(as, label, at)))
        return NULL;
    if (at->kind == TOKEN_NAME)
        return refuse(as, "a comma between names", at);
    if (at->kind != TOKEN_COLON)
        return at;
    return as->format->declare_symbol(as, label, at + 1);
}

static const Token *set_warning(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    messages_set_warning(as->unit, take_rest(as, &at));
    return at;
}

static const Token *switch_listing(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    if (at->kind != TOKEN_PLUS && at->kind != TOKEN_MINUS)
        return refuse(as, "+ or -", at);
    if (as->listing)
        listing_switch(as->listing, at->kind == TOKEN_PLUS);
    return at + 1;
}

static bool set_mangling(Assembler *as, Token name, const Token *at) {
    static const struct {
        const char *name;
        size_t member;
    } affixes[] = {
        {"prefix", offsetof(Assembler, global_mangling.prefix)},
        {"gprefix", offsetof(Assembler, global_mangling.prefix)},
        {"lprefix", offsetof(Assembler, local_mangling.prefix)},
        {"postfix", offsetof(Assembler, global_mangling.postfix)},
        {"gpostfix", offsetof(Assembler, global_mangling.postfix)},
        {"lpostfix", offsetof(Assembler, local_mangling.postfix)},
        {"suffix", offsetof(Assembler, global_mangling.postfix)},
        {"gsuffix", offsetof(Assembler, global_mangling.postfix)},
        {"lsuffix", offsetof(Assembler, local_mangling.postfix)},
    };
    for (size_t i = 0; i < COUNT_OF(affixes); i++)
        if (unit_is_word(as->unit, name, affixes[i].name)) {
            /* The first setting holds, so that a source can put the more specific first. */
            Text *affix = (Text *)((char *)as + affixes[i].member);
            if (!affix->data)
                *affix = text_copy(&as->job->arena, take_rest(as, &at));
            return true;
        }
    return false;
}

/* A pragma for another format or another tool is no mistake. */
static const Token *obey_pragma(Assembler *as, const Token *at, unsigned variant) {
    (void)variant;
    Unit *unit = as->unit;
    const Format *format = as->format;
    bool is_for_output = unit_is_word(unit, *at, "output") ||
                         unit_is_word(unit, *at, format->name) ||
                         (format->family && unit_is_word(unit, *at, format->family)) ||
                         (format->ancestor && unit_is_word(unit, *at, format->ancestor));
    if (unit_is_word(unit, *at, "ignore"))
        return NULL;
    if (unit_is_word(unit, *at, "frame"))
        return read_frame_pragma(as, at + 1);
    if (unit_is_word(unit, *at, "check"))
        return read_check_pragma(as, at + 1);
    if (at->kind == TOKEN_END || at[1].kind == TOKEN_END) {
        warn_at(unit, WARN_PRAGMA_BAD, WHOLE_LINE, "a pragma needs a namespace and a name");
    } else if (unit_is_word(unit, *at, "list") && unit_is_word(unit, at[1], "options")) {
        if (as->listing)
            listing_set_options(as->listing, unit_spell(unit, tokens_to_end(at + 2)));
    } else if (!is_for_output || !set_mangling(as, at[1], at + 2)) {
        warn_at(unit, WARN_PRAGMA_UNKNOWN, WHOLE_LINE, "this pragma means nothing here");
    }
    return NULL;
}

static const Token *ignore(Assembler *as, const Token *at, unsigned variant) {
    (void)as, (void)at, (void)variant;
    return NULL;
}

static const DirectiveRow directives[] = {
    {"global", declare, LINKAGE_GLOBAL},
    {"extern", declare, LINKAGE_EXTERN},
    {"section", set_section, 0},
    {"sectalign", raise_alignment, 0},
    {"padding", pad, 0},
    {"segment", set_section, 0},
    {"absolute", set_absolute, 0},
    {"warning", set_warning, 0},
    {"required", declare, LINKAGE_REQUIRED},
    {"static", declare, LINKAGE_STATIC},
    {"common", declare, LINKAGE_COMMON},
    {"bits", set_bits, 0},
    {"default", set_default, 0},
    {"cpu", set_cpu, 0},
    {"float", set_float_mode, 0},
    {"list", switch_listing, 0},
    {"pragma", obey_pragma, 0},
    {"debug", ignore, 0},
    {0},
};

static const DirectiveRow *find_directive(Assembler *as, const DirectiveRow *row, Token name) {
    while (row && row->name && !unit_is_word(as->unit, name, row->name))
        row++;
    return row && row->name ? row : NULL;
}

void assemble_directive(Assembler *as, Tokens line) {
    Unit *unit = as->unit;
    Token name = line.items[1];
    const DirectiveRow *row = find_directive(as, directives, name);
    row = row ? row : find_directive(as, as->format->directives, name);
    if (!row) {
        report_unknown_directive(as, line.items + 1);
        return;
    }
    if (VECTOR_LAST(&line).kind != TOKEN_RIGHT_BRACKET) {
        error_at(unit, at_token(VECTOR_LAST(&line)), "a directive in brackets must end with ']'");
        return;
    }
    size_t count = line.count - 2;
    Token *operands = arena_copy(&unit->line_arena, line.items + 2, count * sizeof(Token));
    operands[count - 1].kind = TOKEN_END;
    const Token *end = row->handler(as, operands, row->variant);
    if (end && end->kind != TOKEN_END)
        error_expected(unit, "the end of the directive", *end);
}
