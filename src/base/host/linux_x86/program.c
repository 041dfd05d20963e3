/* Linux can run a file that lives only in memory and has no name. */
#include "base/host/program.h"

#include "base/digits.h"
#include "base/host/linux_x86/tracee.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A 32-bit tracer cannot reach the registers of 64-bit code, whatever the kernel can run. */
bool can_run_natively(AsmFormat format) {
    bool is_64_bit_host = sizeof(void *) == sizeof(uint64_t);
    if (format == ASM_FORMAT_ELF64 || format == ASM_FORMAT_ELFX32)
        return is_64_bit_host;
    return format == ASM_FORMAT_ELF32;
}

static bool is_under_valgrind(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "/vgpreload_core");
}

/* As much as fits, as a string; an empty one if the file cannot be read. */
static void read_start_of_file(const char *path, char *to, size_t room) {
    size_t count = 0;
    FileHandle file = handle_open(path);
    if (file != NO_FILE_HANDLE)
        handle_read(file, to, room - 1, &count);
    handle_close(file);
    to[count] = '\0';
}

/* The process that is tracing this one, or 0. */
static unsigned find_tracer(void) {
    static const char label[] = "\nTracerPid:\t";
    char status[512];
    read_start_of_file("/proc/self/status", status, sizeof status);
    const char *field = strstr(status, label);
    if (!field)
        return 0;
    Text number = text_of(field + strlen(label));
    return (unsigned)take_decimal(&number);
}

Supervisor find_supervisor(void) {
    if (is_under_valgrind())
        return SUPERVISOR_VALGRIND;
    unsigned tracer = find_tracer();
    if (tracer == 0)
        return SUPERVISOR_NONE;
    char path[sizeof "/proc/4294967295/comm"];
    snprintf(path, sizeof path, "/proc/%u/comm", tracer);
    char name[32];
    read_start_of_file(path, name, sizeof name);
    return strstr(name, "gdb") || strstr(name, "lldb") ? SUPERVISOR_DEBUGGER : SUPERVISOR_OTHER;
}

int open_image_file(Span image) {
    int descriptor = memfd_create(IMAGE_FILE_NAME, MFD_CLOEXEC);
    if (descriptor < 0)
        return -1;
    if (!write_contents(descriptor, (FileContents){.pieces = &image, .count = 1})) {
        close_keeping_errno(descriptor);
        return -1;
    }
    return descriptor;
}

/* Valgrind starts a program by its path, and may open that again after the descriptor would have
 * been closed. So the descriptor is kept open. */
static void execute_by_path(int descriptor, char *const *arguments) {
    if (fcntl(descriptor, F_SETFD, 0) != 0)
        return;
    char path[sizeof "/proc/self/fd/-2147483648"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    execv(path, arguments);
}

void become_program(Span image, const char *const *arguments) {
    int descriptor = open_image_file(image);
    if (descriptor < 0)
        return;
    if (is_under_valgrind())
        execute_by_path(descriptor, (char *const *)arguments);
    else
        fexecve(descriptor, (char *const *)arguments, environ);
    close_keeping_errno(descriptor);
}
