/* The C library of another system is of no use to a Linux program. */
#include "base/host/c_library.h"

#include <stddef.h>

const char *running_glibc_path(void) {
    return NULL;
}

bool has_32_bit_c_library(void) {
    return false;
}
