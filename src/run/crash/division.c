/* `div` and `idiv` fault for a divisor of zero, and also for a quotient that does not fit. The
 * dividend is twice as wide as the divisor, and its high half is easily forgotten. */
#include "run/crash/scene.h"
#include "run/statement.h"
#include "x86/dividend.h"

static void note_where_set(CrashScene *scene, X86Register reg) {
    const ProgramInstruction *origin =
        find_last_write(scene->execution, scene->blamed, reg_of(reg));
    if (origin)
        add_note_at(scene, origin->address, "%s comes from here", register_text(reg));
}

static void explain_zero_divisor(CrashScene *scene, const X86DecodedOperand *divisor) {
    Text name = statement_memory_operand(statement_at(scene->execution, scene->blamed));
    if (divisor->kind == X86_REGISTER)
        name = x86_register_name(divisor->reg);
    else if (name.length == 0)
        name = TEXT("the divisor");
    set_headline(scene, "division by zero: %.*s is 0", TEXT_ARGS(name));
    if (divisor->kind == X86_REGISTER)
        note_where_set(scene, divisor->reg);
}

static void explain_large_quotient(CrashScene *scene, const LiveInstruction *live,
                                   uint64_t divisor) {
    Execution *execution = scene->execution;
    unsigned size = live->decoded.operands[0].size;
    const DividendNames *names = x86_dividend_names(size);
    X86Register high_half = x86_find_register(text_of(names->high));
    bool is_signed = live->decoded.mnemonic == X86_IDIV;
    uint64_t low = register_value(&live->cpu, x86_general_register(REG_AX, size));
    uint64_t high = register_value(&live->cpu, high_half);
    const char *preparation = is_signed ? names->extend : names->clear;
    Text high_value =
        show_number(execution, high, size, high > UINT16_MAX ? NUMBER_HEX : NUMBER_ANY);
    Text low_value = show_number(execution, low, size, NUMBER_ANY);
    Text divisor_value = show_number(execution, divisor, size, NUMBER_ANY);

    bool has_sign_in_high = sign_extend(high, size) == (sign_extend(low, size) < 0 ? -1 : 0);
    if (is_signed && has_sign_in_high) {
        set_headline(scene, "the quotient of %s and %s is too large for %s", low_value.data,
                     divisor_value.data, names->low);
        return;
    }
    if (size == 1) {
        set_headline(scene, "the quotient of ax, which is %s, and %s is too large for al",
                     show_number(execution, register_value(&live->cpu, X86_AX), 2, NUMBER_ANY).data,
                     divisor_value.data);
        add_note(scene, "use a wider divisor; or to divide only al, put '%s' before it",
                 preparation);
        return;
    }
    set_headline(scene, "the quotient is too large for %s, because %s is %s", names->low,
                 names->high, high_value.data);
    add_note(scene,
             "this divides %s by %s, and not only %s, which is %s; to divide just that, "
             "put '%s' before it",
             names->whole, divisor_value.data, names->low, low_value.data, preparation);
    note_where_set(scene, high_half);
}

void explain_division(CrashScene *scene, const LiveInstruction *live) {
    const X86DecodedOperand *operand = &live->decoded.operands[0];
    uint64_t divisor = 0;
    operand_value(live, operand, &divisor);
    if (divisor == 0)
        explain_zero_divisor(scene, operand);
    else
        explain_large_quotient(scene, live, divisor);
}
