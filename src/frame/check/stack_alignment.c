/* The stack must be 16-byte aligned at a call of code that we cannot see. A routine that we can see
 * learns from its callers how they align it, and is judged by what it then does. */
#include "frame/check/checker.h"

/* Residues */

static unsigned residue_of(int64_t offset) {
    return (unsigned)((uint64_t)offset % CALL_ALIGNMENT);
}

static ResidueSet residue_bit(unsigned residue) {
    return (ResidueSet)(1U << residue);
}

/* Those that the stack pointer can have. None if that is not known. */
static ResidueSet residues_at(const FrameChecker *checker, const FrameState *state) {
    ResidueSet of_base = 0;
    if (state_sp(state).base == BASE_ENTRY_SP)
        of_base = checker->profile->entry_residues;
    else if (state->dynamic_alignment >= CALL_ALIGNMENT)
        of_base = residue_bit(0);
    /* To add to each residue is to rotate the set. */
    unsigned shifted = (unsigned)of_base << residue_of(state_sp(state).offset);
    return (ResidueSet)(shifted | shifted >> CALL_ALIGNMENT);
}

/* That of the stack pointer on entry, when the caller keeps the convention. */
static unsigned proper_residue(const FrameChecker *checker) {
    return residue_of(-checker->convention->word_size);
}

static ResidueSet improper_entry_residues(const FrameChecker *checker, const FrameState *state) {
    if (state->flags & PATH_OUTERMOST)
        return 0;
    return checker->profile->entry_residues & (ResidueSet)~residue_bit(proper_residue(checker));
}

static void add_caller(RoutineProfile *profile, unsigned residue, CodeAddress call) {
    profile->entry_residues |= residue_bit(residue);
    profile->callers[residue] = call;
}

void checker_start_alignment(FrameChecker *checker, bool is_outermost) {
    checker->tests_alignment = false;
    if (is_outermost)
        add_caller(checker->profile, 0, NO_CODE_ADDRESS);
    else if (checker->is_public)
        add_caller(checker->profile, proper_residue(checker), NO_CODE_ADDRESS);
}

static void pass_on_residues(FrameChecker *checker, const FrameState *state, const MicroOp *call) {
    const Routine *callee = flow_callee(checker->analysis, call);
    if (!callee || callee == checker->routine || checker->trial)
        return;
    ResidueSet residues = residues_at(checker, state);
    for (unsigned residue = 0; residue < CALL_ALIGNMENT; residue++) {
        if (!(residues & residue_bit(residue)))
            continue;
        unsigned on_entry = residue_of((int64_t)residue - checker->convention->word_size);
        add_caller(checker_profile(checker, callee), on_entry, call->address);
    }
}

/* Findings */

/* How far the stack pointer is below a multiple of 16, as a sum. */
static Text explain_depth(FrameChecker *checker, const FrameState *state, unsigned on_entry) {
    int depth = -state_sp(state).offset;
    if (state_sp(state).base == BASE_DYNAMIC_SP)
        return CHECKER_FORMAT(checker, "%d bytes pushed or reserved since it was aligned", depth);
    if (state->flags & PATH_OUTERMOST)
        return CHECKER_FORMAT(checker, "%d bytes pushed or reserved since the program started",
                              depth);
    int word_size = checker->convention->word_size;
    int left_over = (int)residue_of(-(int64_t)on_entry - word_size);
    if (left_over == 0)
        return CHECKER_FORMAT(checker,
                              "%d for the return address + %d pushed or reserved = %d bytes",
                              word_size, depth, word_size + depth);
    return CHECKER_FORMAT(checker,
                          "%d left over by the caller + %d for the return address + %d pushed or "
                          "reserved = %d bytes",
                          left_over, word_size, depth, left_over + word_size + depth);
}

static void blame_caller(FrameChecker *checker, CodeAddress address, Text message,
                         unsigned on_entry) {
    BlockId entry = checker->routine->entry;
    Text fix = TEXT("align the stack at this call");
    if (flow_named_entry(checker->analysis, entry) == entry)
        fix = CHECKER_FORMAT(checker, "%s of '%.*s'", fix.data, TEXT_ARGS(checker->name));
    checker_report_with_cause(checker, FINDING_ALIGN, address, message,
                              checker->profile->callers[on_entry], fix);
}

static bool judges_alignment(const FrameChecker *checker) {
    return checker->convention->stack_alignment == CALL_ALIGNMENT && !checker->tests_alignment;
}

bool graph_uses_vectors(const FlowGraph *graph) {
    FOR_EACH (const MicroOp, op, &graph->ops)
        if (op->writes & VECTOR_REGS)
            return true;
    return false;
}

/* 32-bit Linux long asked for only 4 bytes. Courses still teach that, and the C library still
 * allows it. More is needed only by vector code, or by code that shows that it means to give it. */
static bool import_needs_alignment(const FrameChecker *checker, const FrameState *state,
                                   SymbolId import) {
    unsigned traits = checker->graph->imports[import].traits;
    if (traits & IMPORT_PRIVATE)
        return false;
    if (checker->convention->word_size == 8 || state_sp(state).base == BASE_DYNAMIC_SP)
        return true;
    return checker->uses_vectors && !(traits & IMPORT_KNOWN);
}

static void check_import_call(FrameChecker *checker, const FrameState *state, const MicroOp *call) {
    ResidueSet wrong = residues_at(checker, state) & (ResidueSet)~residue_bit(0);
    if (!wrong || !import_needs_alignment(checker, state, call->import))
        return;
    unsigned residue = lowest_set_bit(wrong);
    unsigned on_entry = residue_of((int64_t)residue - state_sp(state).offset);
    Text callee = checker_import_name(checker, call->import);
    Text depth = explain_depth(checker, state, on_entry);
    Text message = CHECKER_FORMAT(checker,
                                  "the stack is not 16-byte aligned at this call of '%.*s': %s, "
                                  "which is not a multiple of 16",
                                  TEXT_ARGS(callee), depth.data);
    bool depends_on_caller =
        state_sp(state).base == BASE_ENTRY_SP && !(state->flags & PATH_OUTERMOST);
    if (depends_on_caller && on_entry != proper_residue(checker)) {
        blame_caller(checker, call->address, message, on_entry);
        return;
    }
    const char *sp = checker_reg_name(checker, REG_SP);
    Text fix = CHECKER_FORMAT(checker,
                              "put 'sub %s, %u' before the call and any arguments that it pushes, "
                              "and 'add %s, %u' after",
                              sp, residue, sp, residue);
    checker_report(checker, FINDING_ALIGN, call->address, message, fix);
}

/* A routine that counts on the convention for movaps and its kin needs it of every caller. */
static void check_aligned_move(FrameChecker *checker, const FrameState *state, const MicroOp *op) {
    AbstractValue address = state_operand_address(state, op);
    bool counts_on_convention = address.base == BASE_ENTRY_SP &&
                                residue_of((int64_t)proper_residue(checker) + address.offset) == 0;
    ResidueSet wrong = improper_entry_residues(checker, state);
    if (!wrong || !counts_on_convention)
        return;
    Text message = TEXT("this move needs an address that is a multiple of 16, but a caller has not "
                        "aligned the stack");
    blame_caller(checker, op->address, message, lowest_set_bit(wrong));
}

void check_stack_alignment(FrameChecker *checker, const FrameState *state, const MicroOp *op) {
    if (op->traits & TRAIT_TESTS_ALIGNMENT)
        FOR_EACH_REG (reg, op->reads & GENERAL_REGS)
            if (abstract_is_on_stack(state->regs[reg]))
                checker->tests_alignment = true;
    if (!judges_alignment(checker))
        return;
    if (op->kind == MICRO_CALL)
        pass_on_residues(checker, state, op);
    else if (op->kind == MICRO_CALL_IMPORT)
        check_import_call(checker, state, op);
    else if (op->traits & TRAIT_NEEDS_ALIGNMENT)
        check_aligned_move(checker, state, op);
}

void check_tail_call_alignment(FrameChecker *checker, const FrameState *state) {
    ResidueSet wrong = improper_entry_residues(checker, state);
    const BasicBlock *block = checker_block(checker);
    if (!wrong || !judges_alignment(checker) ||
        !import_needs_alignment(checker, state, block->import))
        return;
    Text callee = checker_import_name(checker, block->import);
    Text message = CHECKER_FORMAT(
        checker, "this jump to '%.*s' passes on a stack that a caller has not 16-byte aligned",
        TEXT_ARGS(callee));
    blame_caller(checker, block->last, message, lowest_set_bit(wrong));
}
