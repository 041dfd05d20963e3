/* What must hold at a call, and what may not be relied on after one. */
#include "frame/checker.h"

enum { ALIGNMENT = 16 };

static unsigned residue_of(int64_t offset) {
    return (unsigned)((uint64_t)offset % ALIGNMENT);
}

/* Bit N is set if the stack pointer can be N modulo 16. */
static unsigned residues_at(const Checker *checker, const State *state) {
    Fact stack = state->regs[REG_SP];
    unsigned from_base =
        stack.base == BASE_ENTRY ? checker->routine->residues : state->alignment >= ALIGNMENT;
    unsigned turned = from_base << residue_of(stack.offset);
    return (turned | turned >> ALIGNMENT) & UINT16_MAX;
}

static void pass_on_alignment(Checker *checker, const State *state, const Step *step) {
    Routine *callee = flow_callee(checker->frames, step);
    if (!callee || callee == checker->routine)
        return;
    FOR_EACH_REG (residue, residues_at(checker, state)) {
        unsigned on_entry = residue_of((int64_t)residue - checker->convention->word);
        callee->residues |= (uint16_t)(1U << on_entry);
        callee->callers[on_entry] = step->address;
    }
}

/* How far the stack pointer is below a multiple of 16, as a sum. */
static Text arithmetic(Checker *checker, const State *state, unsigned on_entry) {
    Fact stack = state->regs[REG_SP];
    int word = checker->convention->word, before = (int)residue_of(-(int64_t)on_entry);
    if (stack.base == BASE_MOVED || state->flags & STATE_OUTERMOST)
        return FORMAT(checker, "%d bytes pushed or reserved since %s", -stack.offset,
                      stack.base == BASE_MOVED ? "it was aligned" : "the program started");
    if (before == word)
        return FORMAT(checker, "%d for the return address + %d pushed or reserved = %d bytes", word,
                      -stack.offset, word - stack.offset);
    int excess = (int)residue_of(before - word);
    return FORMAT(checker,
                  "%d left over by the caller + %d for the return address + %d pushed or reserved "
                  "= %d bytes",
                  excess, word, -stack.offset, excess + word - stack.offset);
}

static void check_alignment(Checker *checker, const State *state, const Step *step) {
    unsigned wrong = residues_at(checker, state) & ~1U;
    if (!wrong || checker->convention->alignment != ALIGNMENT)
        return;
    unsigned missing = lowest_reg(wrong);
    Fact stack = state->regs[REG_SP];
    unsigned on_entry = residue_of((int64_t)missing - stack.offset);
    bool blames_caller = stack.base == BASE_ENTRY && !(state->flags & STATE_OUTERMOST) &&
                         on_entry + checker->convention->word != ALIGNMENT;
    const char *sp = reg_name(checker, REG_SP);
    checker_report(
        checker, FINDING_ALIGN, step->address,
        FORMAT(checker,
               "the stack is not 16-byte aligned at this call of '%.*s': %s, which is "
               "not a multiple of 16",
               TEXT_ARGS(import_name(checker, step->target)),
               arithmetic(checker, state, on_entry).data),
        blames_caller ? checker->routine->callers[on_entry] : NOWHERE,
        blames_caller
            ? FORMAT(checker, "align the stack at this call of '%.*s'", TEXT_ARGS(checker->name))
            : FORMAT(checker,
                     "put 'sub %s, %u' before the call and any arguments that it "
                     "pushes, and 'add %s, %u' after",
                     sp, missing, sp, missing));
}

static void check_shadow_space(Checker *checker, const State *state, const Step *step) {
    Fact stack = state->regs[REG_SP];
    int32_t shadow = checker->convention->shadow;
    int32_t room = stack.base == BASE_ENTRY ? -stack.offset : shadow;
    const char *victim = "the return address";
    FOR_EACH_SLOT (slot, state) {
        int32_t distance = slot->address.offset - stack.offset;
        if (slot->content.base < REG_COUNT && slot->content.base != BASE_ENTRY &&
            slot->address.base == stack.base && distance >= 0 && distance < room) {
            room = distance;
            victim = FORMAT(checker, "the saved %s", reg_name(checker, slot->content.base)).data;
        }
    }
    if (room >= 0 && room < shadow)
        checker_report(checker, FINDING_SHADOW, step->address,
                       FORMAT(checker,
                              "'%.*s' may overwrite the 32 bytes of shadow space at rsp, but %s is "
                              "at rsp+%d",
                              TEXT_ARGS(import_name(checker, step->target)), victim, room),
                       NOWHERE,
                       FORMAT(checker, "reserve %d more bytes with 'sub rsp', after the pushes",
                              (int)align_up((uint64_t)(shadow - room), ALIGNMENT)));
}

static void check_vector_count(Checker *checker, const State *state, const Step *step) {
    /* A private routine's caller may have set it. */
    bool is_sure = checker->is_public || !(state->flags & STATE_NO_CALL);
    if (checker->convention->is_linux && checker->convention->word == 8 && is_sure &&
        !(state->flags & STATE_SET_AX))
        checker_report(checker, FINDING_VARARGS, step->address,
                       FORMAT(checker, "al is not set before this call of '%.*s'",
                              TEXT_ARGS(import_name(checker, step->target))),
                       NOWHERE,
                       TEXT("al must say how many arguments are in vector registers; for none, "
                            "put 'xor eax, eax' before the call"));
}

static void check_import_call(Checker *checker, const State *state, const Step *step) {
    Import import = checker->frames->program.imports[step->target];
    if (import.traits & IMPORT_PRIVATE)
        return;
    check_alignment(checker, state, step);
    check_shadow_space(checker, state, step);
    if (import.traits & IMPORT_VARIADIC)
        check_vector_count(checker, state, step);
}

/* A push does not count: it is how a stack is aligned, and how all registers are saved. */
static RegSet reads_of(const Step *step) {
    RegSet base = step->base == NO_REG || !step->length ? 0 : reg_bit(step->base);
    return step->reads | base | (step->kind == STEP_STORE ? reg_bit(step->reg) : 0);
}

static void check_scratch(Checker *checker, const State *state, const Step *step) {
    RegSet stale = reads_of(step) & state->scratched;
    if (!stale)
        return;
    Reg reg = lowest_reg(stale);
    checker_report(checker, FINDING_CLOBBER, step->address,
                   FORMAT(checker, "%s is read here, but a call has been free to change it",
                          reg_name(checker, reg)),
                   state->last_call,
                   FORMAT(checker, "set %s again after this call, or keep the value %s",
                          reg_name(checker, reg),
                          reg >= REG_XMM0
                              ? "on the stack"
                              : FORMAT(checker, "in a register that calls preserve, such as %s",
                                       reg_name(checker, REG_BX))
                                    .data));
}

static void check_red_zone(Checker *checker, const State *state, const Step *step) {
    if (step->kind != STEP_LOAD && !(step->access & X86_READS))
        return;
    FOR_EACH_SLOT (slot, state)
        if (slot->content.base == BASE_RUINED &&
            slot_overlaps(slot, place_of(state, step), step->size))
            checker_report(checker, FINDING_CLOBBER, step->address,
                           TEXT("this data lay below the stack pointer during a call, which "
                                "overwrites what is there"),
                           (CodeAddress)slot->content.offset,
                           FORMAT(checker,
                                  "reserve room for the data with 'sub %s' before this call",
                                  reg_name(checker, REG_SP)));
}

static void check_flush(Checker *checker, const State *state, const Step *step) {
    const Frames *frames = checker->frames;
    const Routine *callee = step->kind == STEP_CALL ? flow_callee(frames, step) : NULL;
    if (state->flags & STATE_PRINTED && !frames->program.may_unbuffer &&
        (flow_is_exit_call(frames, state, step) || (callee && callee->summary.exits_unflushed)))
        checker_report(checker, FINDING_EXIT, step->address,
                       TEXT("the exit system call does not flush stdout, so what was printed is "
                            "lost when it goes to a file or a pipe"),
                       NOWHERE, TEXT("call the C library's 'exit' instead, or return from 'main'"));
}

void checker_look_at_step(Checker *checker, const State *state, const Step *step) {
    check_scratch(checker, state, step);
    check_red_zone(checker, state, step);
    check_flush(checker, state, step);
    if (step->kind == STEP_CALL)
        pass_on_alignment(checker, state, step);
    else if (step->kind == STEP_CALL_IMPORT)
        check_import_call(checker, state, step);
}
