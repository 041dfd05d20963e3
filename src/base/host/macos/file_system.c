/* The steps of replacing a file that POSIX has no call for. */
#include "base/host/posix/posix.h"

#include <copyfile.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool copy_extended_attributes(const char *from_path, int to_descriptor) {
    int from = open(from_path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    bool is_copied = fcopyfile(from, to_descriptor, NULL, COPYFILE_ACL | COPYFILE_XATTR) == 0;
    close_keeping_errno(from);
    return is_copied || errno == ENOTSUP;
}

bool exchange_files(const char *a, const char *b) {
    return renamex_np(a, b, RENAME_SWAP) == 0;
}

/* The space is counted from the end of what the file has already. */
bool reserve_disk_space(int descriptor, uint64_t size) {
    FileStatus status;
    if (!handle_status(descriptor, &status))
        return false;
    if (size <= status.size)
        return true;
    fstore_t request = {.fst_flags = F_ALLOCATEALL,
                        .fst_posmode = F_PEOFPOSMODE,
                        .fst_length = (off_t)(size - status.size)};
    return fcntl(descriptor, F_PREALLOCATE, &request) != -1 || errno != ENOSPC;
}

/* There is no telling, but macOS neither runs nor loads what asm links. */
bool is_open_elsewhere(int descriptor) {
    (void)descriptor;
    return false;
}

bool folder_ignores_case(const char *folder) {
    return pathconf(folder, _PC_CASE_SENSITIVE) == 0;
}
