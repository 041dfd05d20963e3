/* Calls the function in sum.asm. To C it is like any other: a declaration is all that it needs. */
#include <inttypes.h>
#include <stdio.h>

int64_t sum(const int32_t *numbers, size_t count);

int main(void) {
    const int32_t numbers[] = {2000000000, 2000000000, -58, 100};
    printf("The sum is %" PRId64 ".\n", sum(numbers, sizeof numbers / sizeof *numbers));
    return 0;
}
