/* Asks the loader for the modules that it has loaded, and looks for the other loaders. */
#include "base/host/c_library.h"

#include "base/host/files.h"
#include "base/host/path.h"

/* <link.h> declares these, but it brings in the host's <elf.h>, whose names are also those of
 * object/elf/spec.h. This is the start of its dl_phdr_info, which every C library has alike. */
typedef struct LoaderEntry {
    uintptr_t base;
    const char *path;
} LoaderEntry;

int dl_iterate_phdr(int (*visit)(LoaderEntry *module, size_t size, void *data), void *data);

enum { KEEP_LOOKING = 0, STOP_LOOKING = 1 };

static int look_for_glibc(LoaderEntry *module, size_t size, void *result) {
    (void)size;
    if (strcmp(path_name(module->path), "libc.so.6") != 0)
        return KEEP_LOOKING;
    const char **path = result;
    *path = module->path;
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
