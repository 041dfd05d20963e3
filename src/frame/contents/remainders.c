/* A division leaves its remainder just where the next one takes the high half of its dividend. That
 * is how a long number is divided a word at a time. It is also harmless where a branch has found
 * the remainder to be zero. This follows a remainder closely enough to tell those from a mistake.
 */
#include "frame/contents/contents.h"

static LeftRemainder remainder_of_division(const ContentCursor *at) {
    const X86DecodedOperand *operand = &at->decoded.operands[0];
    Content divisor = cursor_operand(at, 0);
    return (LeftRemainder){
        .division = at->op->address,
        .flags = REMAINDER_IN_PLACE | REMAINDER_WITH_QUOTIENT,
        .is_in_ah = operand->size == 1,
        .divisor = operand->kind == X86_REGISTER ? reg_of(operand->reg) : NO_REG,
        .divided_by = divisor.kind == CONTENT_NUMBER ? divisor.number : 0,
    };
}

static bool has_remainder(const LeftRemainder *remainder, RegSet set, const X86Decoded *decoded) {
    if (!remainder->is_in_ah)
        return has_reg(set, REG_DX);
    return has_reg(set, REG_AX) && !names_only_byte_of_ax(decoded, false);
}

static bool has_quotient(const LeftRemainder *remainder, RegSet set, const X86Decoded *decoded) {
    return has_reg(set, REG_AX) && !(remainder->is_in_ah && names_only_byte_of_ax(decoded, true));
}

static bool adds_positive_number(const X86Decoded *decoded) {
    const X86DecodedOperand *amount = &decoded->operands[1];
    bool adds = decoded->mnemonic == X86_ADD || decoded->mnemonic == X86_OR;
    return adds && amount->kind == X86_IMMEDIATE && amount->value > 0;
}

/* As `test edx, edx`, `or edx, edx` and `cmp edx, 0` do. */
static bool compares_with_zero(const X86Decoded *decoded) {
    const X86DecodedOperand *left = &decoded->operands[0];
    const X86DecodedOperand *right = &decoded->operands[1];
    if (decoded->mnemonic == X86_CMP)
        return left->kind == X86_REGISTER && right->kind == X86_IMMEDIATE && right->value == 0;
    return (decoded->mnemonic == X86_TEST || decoded->mnemonic == X86_OR) &&
           left->kind == X86_REGISTER && right->kind == X86_REGISTER && left->reg == right->reg;
}

void remainder_apply(ContentCursor *at) {
    LeftRemainder *remainder = &at->state.remainder;
    const X86Decoded *decoded = &at->decoded;
    if (at->op->traits & TRAIT_DIVIDES) {
        *remainder = remainder_of_division(at);
        return;
    }
    if (remainder->flags == 0)
        return;
    RegSet reads = op_all_reads(at->op);
    RegSet writes = op_all_writes(at->op);
    bool reads_remainder = has_remainder(remainder, reads, decoded);
    if (compares_with_zero(decoded)) {
        remainder->flags |= reads_remainder ? REMAINDER_READ : 0;
        return;
    }
    if (has_remainder(remainder, writes, decoded)) {
        remainder->flags |= REMAINDER_READ | REMAINDER_ADDED_TO;
        if (!adds_positive_number(decoded))
            *remainder = (LeftRemainder){0};
        return;
    }
    if (reads_remainder)
        remainder->flags |= REMAINDER_READ | REMAINDER_COPIED;
    if (has_quotient(remainder, writes, decoded))
        remainder->flags &= (uint8_t)~REMAINDER_WITH_QUOTIENT;
    if (remainder->divisor == NO_REG || !has_reg(writes, remainder->divisor))
        return;
    bool steps = decoded->mnemonic == X86_INC || decoded->mnemonic == X86_DEC ||
                 adds_positive_number(decoded);
    if (steps || reads_remainder)
        remainder->flags |= REMAINDER_NEW_DIVISOR;
    else
        remainder->divisor = NO_REG;
}

/* The last operation of the block to set the flags, or NULL. */
static const MicroOp *find_test(const ContentCursor *at, X86Decoded *decoded) {
    const BasicBlock *block = graph_block(at->graph, at->block);
    MicroOps ops = graph_ops(at->graph, block);
    for (size_t left = ops.count; left > 0; left--) {
        const MicroOp *op = &ops.items[left - 1];
        if (op->length == 0)
            continue;
        *decoded = graph_decode(at->graph, block, op->address);
        if (x86_effects_of(decoded)->writes & 1U << X86_USES_FLAGS)
            return op;
    }
    return NULL;
}

/* Of a block that branches on a remainder, or on its copy in the divisor's register. */
static bool shows_nonzero(const X86Decoded *test, const X86Decoded *branch, bool is_taken) {
    return compares_with_zero(test) && branch->mnemonic == (is_taken ? X86_JNE : X86_JE);
}

LeftRemainder remainder_after_branch(const ContentCursor *at, bool is_taken) {
    const LeftRemainder none = {0};
    LeftRemainder remainder = at->state.remainder;
    if (!(remainder.flags & REMAINDER_READ) || remainder.flags & REMAINDER_ADDED_TO)
        return remainder;
    const BasicBlock *block = graph_block(at->graph, at->block);
    X86Decoded branch = graph_decode(at->graph, block, block->last);
    bool only_counts = !(x86_effects_of(&branch)->reads & 1U << X86_USES_FLAGS);
    if (only_counts)
        return remainder;
    X86Decoded test;
    const MicroOp *op = find_test(at, &test);
    if (!op)
        return none;
    RegSet tested = op_all_reads(op);
    if (has_remainder(&remainder, tested, &test))
        return shows_nonzero(&test, &branch, is_taken) ? remainder : none;
    if (!(remainder.flags & REMAINDER_COPIED))
        return remainder;
    bool tests_quotient = remainder.flags & REMAINDER_WITH_QUOTIENT && tested == reg_bit(REG_AX);
    return tests_quotient || shows_nonzero(&test, &branch, is_taken) ? remainder : none;
}

/* Of two divisions, the earlier is kept, so that the choice settles. */
bool remainder_join(LeftRemainder *remainder, LeftRemainder other) {
    if (other.flags == 0)
        return false;
    if (remainder->flags == 0 || other.division < remainder->division) {
        *remainder = other;
        return true;
    }
    if (other.division != remainder->division)
        return false;
    bool has_changed = other.flags & ~remainder->flags ||
                       (remainder->divided_by != other.divided_by && remainder->divided_by != 0);
    remainder->flags |= other.flags;
    if (remainder->divided_by != other.divided_by)
        remainder->divided_by = 0;
    return has_changed;
}
