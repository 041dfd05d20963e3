/* The part of debuggee.h that is the same on every system. */
#include "base/host/debuggee.h"

#include "base/sort.h"

static int compare_addresses(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

bool is_breakpoint(const Breakpoints *breakpoints, uint64_t address) {
    return VECTOR_SEARCH(&address, breakpoints, compare_addresses) != NULL;
}
