/* The steps of replacing a file that POSIX has no call for. The BSDs do not agree on any of them,
 * so each is left out, and a file is replaced by plain renaming. */
#include "base/host/posix/posix.h"

#include <errno.h>

bool copy_extended_attributes(const char *from_path, int to_descriptor) {
    (void)from_path;
    (void)to_descriptor;
    return true;
}

bool exchange_files(const char *a, const char *b) {
    (void)a;
    (void)b;
    errno = ENOSYS;
    return false;
}

bool reserve_disk_space(int descriptor, uint64_t size) {
    (void)descriptor;
    (void)size;
    return true;
}

/* The kernel refuses to open a program for writing while it runs. */
bool is_open_elsewhere(int descriptor) {
    (void)descriptor;
    return false;
}

bool folder_ignores_case(const char *folder) {
    (void)folder;
    return false;
}
