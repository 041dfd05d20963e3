/* `div` and `idiv` divide a number that is twice as wide as their operand, in two registers that
 * they do not name. */
#ifndef X86_DIVIDEND_H
#define X86_DIVIDEND_H

typedef struct DividendNames {
    char whole[sizeof "rdx:rax"], high[sizeof "rdx"], low[sizeof "rax"];
    char clear[sizeof "xor edx, edx"], extend[sizeof "cqo"]; /* to set the high half */
} DividendNames;

static inline const DividendNames *x86_dividend_names(unsigned divisor_size) {
    static const DividendNames by_size[] = {
        [1] = {"ah:al", "ah", "al", "xor ah, ah", "cbw"},
        [2] = {"dx:ax", "dx", "ax", "xor dx, dx", "cwd"},
        [4] = {"edx:eax", "edx", "eax", "xor edx, edx", "cdq"},
        [8] = {"rdx:rax", "rdx", "rax", "xor edx, edx", "cqo"},
    };
    return &by_size[divisor_size];
}

#endif
