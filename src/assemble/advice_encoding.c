/* Advice on an instruction that parses but does not encode. The encoder finds the reason; this adds
 * what only the assembler knows: columns, names and the output format. */
#include "assemble/advice.h"
#include "assemble/format.h"
#include "x86/explain.h"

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

/* The name of the label in `expression`, if nothing but registers is added to it; or else empty. */
static Text lone_label(Assembler *as, Expression expression, const X86Operand *operand) {
    Code code = code_of(as, expression);
    Atom name = NO_ATOM;
    int others = -(operand->terms[0] && operand->scales[0] != 1) -
                 (operand->terms[1] && operand->scales[1] != 1);
    for (const Op *op = code.ops; op < code.ops + code.count; op++)
        if (op->code == OP_NAMED && !name)
            name = label_at(as, op->id)->name;
        else
            others += op->code != OP_REGISTER && op->code != TOKEN_PLUS && op->code != TOKEN_STAR;
    return others == 0 && name ? unit_text(as->unit, name) : TEXT("");
}

/* The encoder writes "..." for an address. If there is just one, this is its name. */
static Text name_of_address(Assembler *as, const Instruction *instruction) {
    Text name = TEXT("");
    size_t count = 0;
    for (size_t i = 0; as->in_statement && i < instruction->x86.operand_count; i++) {
        const X86Operand *operand = &instruction->x86.operands[i];
        if (operand->kind != X86_REGISTER && operand->value_kind != X86_CONSTANT && !count++)
            name = lone_label(as, instruction->expressions[i], operand);
    }
    return count == 1 && name.length > 0 ? name : TEXT("...");
}

static const char *with_address(Assembler *as, Text text, Text name) {
    Bytes *result = &as->unit->spelling;
    result->count = 0;
    for (const char *dots; (dots = strstr(text.data, "..."));) {
        bytes_append(as->job, result, text.data, (size_t)(dots - text.data));
        bytes_append_text(as->job, result, name);
        text = text_from(text, (size_t)(dots + strlen("...") - text.data));
    }
    bytes_append_text(as->job, result, text);
    return text_copy(&as->unit->line_arena, bytes_text(result)).data;
}

/* In `mov rxa, 1` the fault is the name, but that shows only when no definition has followed. */
static void suspect_unknown_name(Assembler *as) {
    FOR_EACH (const Op, op, &as->code)
        if (op->code == OP_NAMED && !label_at(as, op->id)->pass &&
            !is_imported(as, label_at(as, op->id))) {
            messages_suspect(as->unit, op->id);
            return;
        }
}

bool report_unencodable(Assembler *as, const Instruction *instruction, const X86Mode *mode) {
    if (as->unit->messages.muted)
        return false;
    X86Explanation why = x86_explain_failure(&as->unit->line_arena, &instruction->x86, mode);
    Text name = name_of_address(as, instruction);
    error_at(as->unit, columns_at_fault(instruction, &why), "%s",
             with_address(as, why.reason, name));
    if (as->in_statement)
        suspect_unknown_name(as);
    if (why.advice.length > 0)
        note_at(as->unit, NO_PLACE, "%s", with_address(as, why.advice, name));
    if (why.bits && as->mode_is_default)
        suggest_mode(as, why.bits);
    return false;
}

static bool is_string(Assembler *as, Columns columns) {
    Text rest = source_from(as->unit, columns.first);
    return rest.length > 0 && (*rest.data == '"' || *rest.data == '\'');
}

void report_encoding_warnings(Assembler *as, const Instruction *instruction, const X86Mode *mode,
                              uint32_t warnings) {
    for (X86Warning bit = 0; warnings != 0; bit++, warnings >>= 1) {
        Warning class = warnings & 1 ? warning_named(x86_explain_warning(bit).name) : WARNING_COUNT;
        if (class == WARNING_COUNT || !warning_is_on(&as->unit->messages, class))
            continue;
        X86Explanation why =
            x86_explain_warning_in(&as->unit->line_arena, &instruction->x86, mode, bit);
        Columns columns = columns_at_fault(instruction, &why);
        warn_at(as->unit, class, columns, "%.*s", TEXT_ARGS(why.reason));
        if (is_string(as, columns))
            note_at(as->unit, NO_PLACE,
                    "a string here is a number made of its bytes; "
                    "for its address, give it a label and 'db'");
        else if (why.advice.length > 0)
            note_at(as->unit, NO_PLACE, "%.*s", TEXT_ARGS(why.advice));
    }
}
