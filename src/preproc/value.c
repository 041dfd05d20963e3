#include "preproc/value.h"

#include "preproc/directive.h"
#include "preproc/expand.h"

const Token *evaluate_at(Preproc *pp, const Token *at, int64_t *number) {
    Unit *unit = pp->unit;
    Scope *scope = pp->host->scope;
    Value value;
    pp->code.count = 0;
    const Token *end = parse_expression(unit, scope, at, &pp->code);
    if (!end || !evaluate(unit, scope, (Code){pp->code.items, pp->code.count}, &value, NULL))
        return NULL;
    if (!value_is_number(&value)) {
        error_at(unit, at_tokens(tokens_between(at, end)),
                 "the preprocessor needs a plain number here, not %s",
                 value_has(&value, TERM_REGISTER) ? "a register" : "an address");
        return NULL;
    }
    pp->host->saw_tentative_value |= value.is_tentative;
    *number = value.number;
    return end;
}

bool evaluate_line(Preproc *pp, Tokens line, int64_t *number) {
    bool outer_needs_finishing = pp->needs_finishing;
    line = expand_fully(pp, line);
    pp->needs_finishing = outer_needs_finishing;
    if (line.count == 1 && line.items[0].kind == TOKEN_INTEGER) {
        *number = line.items[0].value;
        return true;
    }
    const Token *end = evaluate_at(pp, line.items, number);
    if (end)
        warn_of_trailing(pp, end);
    return end != NULL;
}
