#include "source/big.h"

#include "base/bytes.h"

#include <assert.h>

int64_t big_bit_length(const BigNumber *big) {
    if (big->count == 0)
        return 0;
    return LIMB_BITS * (int64_t)(big->count - 1) + floor_log2(big->limbs[big->count - 1]) + 1;
}

void big_multiply_add(BigNumber *big, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (size_t i = 0; i < big->count; i++) {
        carry += (uint64_t)big->limbs[i] * factor;
        big->limbs[i] = (uint32_t)carry;
        carry >>= LIMB_BITS;
    }
    if (carry != 0) {
        assert(big->count < COUNT_OF(big->limbs));
        big->limbs[big->count++] = (uint32_t)carry;
    }
}

bool big_divide(BigNumber *big, uint32_t divisor) {
    uint64_t remainder = 0;
    for (size_t i = big->count; i > 0; i--) {
        uint64_t dividend = remainder << LIMB_BITS | big->limbs[i - 1];
        big->limbs[i - 1] = (uint32_t)(dividend / divisor);
        remainder = dividend % divisor;
    }
    if (big->count > 0 && big->limbs[big->count - 1] == 0)
        big->count--;
    return remainder != 0;
}

static void shift_left(BigNumber *big, uint64_t bits) {
    if (big->count == 0)
        return;
    big_multiply_add(big, 1U << bits % LIMB_BITS, 0);
    size_t limbs = (size_t)(bits / LIMB_BITS);
    assert(big->count + limbs <= COUNT_OF(big->limbs));
    memmove(big->limbs + limbs, big->limbs, big->count * sizeof(uint32_t));
    memset(big->limbs, 0, limbs * sizeof(uint32_t));
    big->count += limbs;
}

static bool shift_right(BigNumber *big, uint64_t bits) {
    size_t limbs = (size_t)MIN(bits / LIMB_BITS, big->count);
    bool has_lost = false;
    for (size_t i = 0; i < limbs; i++)
        has_lost |= big->limbs[i] != 0;
    big->count -= limbs;
    memmove(big->limbs, big->limbs + limbs, big->count * sizeof(uint32_t));
    has_lost |= big_divide(big, 1U << bits % LIMB_BITS);
    return has_lost;
}

bool big_shift(BigNumber *big, int64_t bits) {
    if (bits < 0)
        return shift_right(big, (uint64_t)-bits);
    shift_left(big, (uint64_t)bits);
    return false;
}
