/* Linux's transparent huge pages, which many distributions give only on request. */
#include "base/host/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The whole of a mapping must be advised, or it is split and can no longer grow in place. */
void ask_for_huge_pages(void *block, size_t size) {
    size_t offset_in_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - offset_in_page, offset_in_page + size, MADV_HUGEPAGE);
}
