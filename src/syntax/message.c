#include "syntax/lookalike.h"
#include "syntax/unit.h"

enum { MOST_WARNINGS = 100, LONGEST_MESSAGE = 2000, LONGEST_EXPANSION = 200 };

void messages_restart(Unit *unit) {
    Messages *messages = &unit->messages;
    messages->held.count = messages->warning_states.count = messages->warning_stack.count = 0;
    messages->error_count = messages->warning_count = messages->certain_error_count = 0;
    messages->command_line_warnings = default_warnings();
    VECTOR_PUSH(unit->job, &messages->warning_states, messages->command_line_warnings);
    messages_recall(unit, NULL);
}

Where messages_where(Unit *unit) {
    const Messages *messages = &unit->messages;
    if (messages->recalled)
        return *messages->recalled;
    Where where = messages->locate ? messages->locate(messages->reader) : (Where){0};
    where.warnings = (uint32_t)messages->warning_states.count - 1;
    return where;
}

void messages_recall(Unit *unit, const Where *where) {
    unit->messages.recalled = where;
    unit->messages.expansion.count = 0;
    unit->messages.line_failed = false;
}

static const char *keep_text(Unit *unit, Text text, size_t longest) {
    bool cut = text.length > longest;
    text.length = MIN(text.length, longest);
    return text_format(&unit->job->arena, "%.*s%s", TEXT_ARGS(text), cut ? "..." : "").data;
}

/* A line in a macro or a loop that fails again in the same way only adds to a count. */
static bool fold_repeat(Messages *messages, Where where, Text text) {
    FOR_EACH (Message, earlier, &messages->held)
        if (earlier->severity != ASM_NOTE && earlier->where.place.line == where.place.line &&
            earlier->where.place.view == where.place.view &&
            text_equal(text_of(earlier->text), text)) {
            earlier->repeats++;
            return true;
        }
    return false;
}

/* Where the user wrote the line: a built-in macro's lines count as that of its call. */
static Where leave_built_in_macros(const Unit *unit, Where where, Columns *columns) {
    while (where.site && sources_view(&unit->sources, where.place)->is_built_in) {
        const Site *site = &unit->sources.sites.items[where.site];
        where = (Where){site->place, site->outer, where.warnings};
        *columns = (Columns){site->column, site->column};
    }
    return where;
}

static bool hold(Unit *unit, Message message, Text text) {
    Messages *messages = &unit->messages;
    Where true_where = messages_where(unit);
    message.where = leave_built_in_macros(unit, true_where, &message.columns);
    messages->last_was_dropped = fold_repeat(messages, message.where, text);
    if (messages->last_was_dropped)
        return false;
    message.text = keep_text(unit, text, LONGEST_MESSAGE);
    if (messages->expansion.count > 0 && message.where.site == true_where.site) {
        Tokens shown = {messages->expansion.items,
                        MIN(messages->expansion.count, LONGEST_EXPANSION)};
        message.expansion = keep_text(unit, unit_spell(unit, shown), LONGEST_EXPANSION);
    }
    VECTOR_PUSH(unit->job, &messages->held, message);
    return true;
}

void stop_after_errors(Unit *unit) {
    messages_flush(unit);
    job_abandon(unit->job, ASM_FAILED);
}

static void hold_error(Unit *unit, Message message, Text text, bool is_certain) {
    Messages *messages = &unit->messages;
    messages->last_was_dropped = true;
    messages->muted_count += messages->muted > 0;
    if (messages->muted || messages->line_failed)
        return;
    messages->line_failed = !message.warning;
    messages->certain_error_count += is_certain;
    if (messages->error_count < unit->limits[LIMIT_ERRORS]) {
        messages->error_count += hold(unit, message, text);
    } else if (is_certain) {
        messages->recalled = &(Where){0};
        fatal_at(unit, WHOLE_LINE, "too many errors; raise --limit-errors to see the rest");
    }
}

#define FORMAT_INTO(text, unit, format)                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    Text text = text_format_list(&(unit)->line_arena, format, arguments);                          \
    va_end(arguments)

bool error_at(Unit *unit, Columns columns, const char *format, ...) {
    FORMAT_INTO(text, unit, format);
    hold_error(unit, (Message){.severity = ASM_ERROR, .columns = columns}, text, true);
    return false;
}

void tentative_error(Unit *unit, Text text) {
    hold_error(unit, (Message){.severity = ASM_ERROR}, text, false);
}

void fatal_at(Unit *unit, Columns columns, const char *format, ...) {
    FORMAT_INTO(text, unit, format);
    unit->messages.expansion.count = 0;
    hold(unit, (Message){.severity = ASM_ERROR, .columns = columns}, text);
    stop_after_errors(unit);
}

void warn_at(Unit *unit, Warning warning, Columns columns, const char *format, ...) {
    Messages *messages = &unit->messages;
    messages->last_was_dropped = true;
    messages->muted_count += messages->muted > 0;
    if (messages->muted || messages->line_failed || !warning_is_on(messages, warning))
        return;
    FORMAT_INTO(text, unit, format);
    Message message = {
        .severity = ASM_WARNING, .warning = warning_name(warning), .columns = columns};
    if (messages->warning_states.items[messages_where(unit).warnings].fatal >> warning & 1) {
        message.severity = ASM_ERROR;
        hold_error(unit, message, text, false);
    } else if (messages->warning_count < MOST_WARNINGS) {
        messages->warning_count += hold(unit, message, text);
        if (messages->warning_count == MOST_WARNINGS)
            note_at(unit, NO_PLACE, "further warnings are not shown");
    }
}

void note_at(Unit *unit, Place place, const char *format, ...) {
    if (unit->messages.last_was_dropped)
        return;
    FORMAT_INTO(text, unit, format);
    Message note = {ASM_NOTE, keep_text(unit, text, LONGEST_MESSAGE), .where.place = place};
    VECTOR_PUSH(unit->job, &unit->messages.held, note);
}

static bool error_stray(Unit *unit, Token token) {
    Text text = unit_text(unit, token.value);
    uint8_t first = (uint8_t)*text.data;
    if (first == '#' || text_starts_with(text, TEXT("//")))
        return error_at(unit, at_token(token), "unexpected '#'; a comment starts with ';'");
    if (first < ' ' || first == 0x7f)
        return error_at(unit, at_token(token), "control character 0x%02x in the source%s", first,
                        first ? "" : "; if the file is UTF-16, save it as UTF-8");
    WideCharacter wide = first >= 0x80 ? read_wide_character(text) : (WideCharacter){0};
    if (!wide.lookalike)
        return error_at(unit, at_token(token), "unexpected '%.*s'", TEXT_ARGS(text));
    if (!wide.lookalike->replacement)
        return error_at(unit, at_token(token), "%s (U+%04X) in the code; delete it",
                        wide.lookalike->name, (unsigned)wide.code);
    return error_at(unit, at_token(token), "%s %.*s (U+%04X) in the code; type %c instead",
                    wide.lookalike->name, TEXT_ARGS(text), (unsigned)wide.code,
                    wide.lookalike->replacement);
}

bool error_expected(Unit *unit, const char *what, Token found) {
    if (found.kind == TOKEN_STRAY)
        return error_stray(unit, found);
    if (found.kind == TOKEN_OPEN_STRING)
        return error_at(unit, at_token(found), "this string has no closing %c",
                        *unit_text(unit, found.value).data);
    if (found.kind == TOKEN_SIGNED_SLASH && found.spaced)
        return error_at(unit, at_token(found), "unexpected '//'; a comment starts with ';'");
    if (found.kind == TOKEN_END)
        return error_at(unit, at_token(found), "expected %s before the end of the line", what);
    return error_at(unit, at_token(found), "expected %s, found '%s'", what,
                    unit_spell_token(unit, found));
}

void messages_set_warning(Unit *unit, Text setting) {
    Messages *messages = &unit->messages;
    WarningState state = VECTOR_LAST(&messages->warning_states);
    if (text_equal_ignoring_case(setting, TEXT("push"))) {
        VECTOR_PUSH(unit->job, &messages->warning_stack, state);
        return;
    }
    if (!text_equal_ignoring_case(setting, TEXT("pop"))) {
        if (!change_warnings(&state, messages->command_line_warnings, setting))
            warn_at(unit, WARN_UNKNOWN_WARNING, WHOLE_LINE, "there is no warning named '%.*s'",
                    TEXT_ARGS(setting));
    } else if (messages->warning_stack.count > 0) {
        state = messages->warning_stack.items[--messages->warning_stack.count];
    } else {
        warn_at(unit, WARN_STACK_EMPTY, WHOLE_LINE, "[warning pop] with no [warning push]");
        state = messages->command_line_warnings;
    }
    VECTOR_PUSH(unit->job, &messages->warning_states, state);
}
