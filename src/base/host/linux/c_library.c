/* Asks the loader for the modules that it has loaded, and looks for the other loaders. */
#include "base/host/c_library.h"

#include "base/host/files.h"
#include "base/host/path.h"

#include <link.h>

enum { KEEP_LOOKING = 0, STOP_LOOKING = 1 };

static int look_for_glibc(struct dl_phdr_info *module, size_t size, void *result) {
    (void)size;
    if (strcmp(path_name(module->dlpi_name), "libc.so.6") != 0)
        return KEEP_LOOKING;
    const char **path = result;
    *path = module->dlpi_name;
    return STOP_LOOKING;
}

const char *running_glibc_path(void) {
    const char *path = NULL;
    dl_iterate_phdr(look_for_glibc, &path);
    return path;
}

bool has_32_bit_c_library(void) {
    return !file_is_missing("/lib/ld-linux.so.2") || !file_is_missing("/lib/ld-musl-i386.so.1");
}
