/* What C libraries this machine has, for a link that would otherwise find none. */
#ifndef BASE_HOST_C_LIBRARY_H
#define BASE_HOST_C_LIBRARY_H

#include <stdbool.h>

/* The path of glibc's libc.so.6, or NULL if the process has not loaded one. */
const char *running_glibc_path(void);

/* Whether a 32-bit program that needs the shared C library could start here. */
bool has_32_bit_c_library(void);

#endif
