/* Hints to the compiler, and the few macros that every file wants. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#ifdef __GNUC__
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at, arguments_at)                                                       \
    __attribute__((format(printf, format_at, arguments_at)))
#else
#define LIKELY(condition) (condition)
#define UNLIKELY(condition) (condition)
#define COLD
#define NOINLINE
#define ALWAYS_INLINE inline
#define UNUSED
#define PRINTF_LIKE(format_at, arguments_at)
#endif

/* Tells AddressSanitizer about memory that we hand out ourselves. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER 1
#endif
#endif
#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define FORBID_MEMORY(start, size) ASAN_POISON_MEMORY_REGION(start, size)
#define ALLOW_MEMORY(start, size) ASAN_UNPOISON_MEMORY_REGION(start, size)
#else
#define HAS_ADDRESS_SANITIZER 0
#define FORBID_MEMORY(start, size) ((void)(start), (void)(size))
#define ALLOW_MEMORY(start, size) ((void)(start), (void)(size))
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
