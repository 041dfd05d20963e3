/* Names the system and the processor by the macros that the compiler defines for them. */
#include "base/host/system.h"

#include <string.h>

#if defined(_WIN32)
#define HOST_SYSTEM_NAME "Windows"
#elif defined(__APPLE__)
#define HOST_SYSTEM_NAME "macOS"
#elif defined(__linux__)
#define HOST_SYSTEM_NAME "Linux"
#elif defined(__FreeBSD__)
#define HOST_SYSTEM_NAME "FreeBSD"
#elif defined(__NetBSD__)
#define HOST_SYSTEM_NAME "NetBSD"
#elif defined(__OpenBSD__)
#define HOST_SYSTEM_NAME "OpenBSD"
#else
#define HOST_SYSTEM_NAME "Unix"
#endif

#if defined(__x86_64__) || defined(_M_X64)
#define HOST_PROCESSOR_NAME "x86-64"
#elif defined(__i386__) || defined(_M_IX86)
#define HOST_PROCESSOR_NAME "32-bit x86"
#elif defined(__aarch64__) || defined(_M_ARM64)
#define HOST_PROCESSOR_NAME "arm64"
#elif defined(__arm__) || defined(_M_ARM)
#define HOST_PROCESSOR_NAME "32-bit Arm"
#elif defined(__riscv)
#define HOST_PROCESSOR_NAME "RISC-V"
#elif defined(__powerpc__)
#define HOST_PROCESSOR_NAME "PowerPC"
#elif defined(__s390__)
#define HOST_PROCESSOR_NAME "s390x"
#else
#define HOST_PROCESSOR_NAME "a processor other than x86"
#endif

const char *host_description(void) {
    return HOST_SYSTEM_NAME " on " HOST_PROCESSOR_NAME;
}

bool host_is_windows(void) {
    return strcmp(HOST_SYSTEM_NAME, "Windows") == 0;
}

bool host_is_linux(void) {
    return strcmp(HOST_SYSTEM_NAME, "Linux") == 0;
}
