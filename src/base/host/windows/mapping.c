/* Windows lets nobody cut a mapped file short, so no handler is needed. A file on another machine
 * can still be lost, and is copied instead; so is one whose last page has no room for the padding.
 */
#include "base/host/mapping.h"

#include "base/host/windows/win32.h"

#include <assert.h>
#include <errno.h>

enum { SMALLEST_PAGE_SIZE = 4 << 10 };

static bool may_map;

void allow_mappings(AsmInputLost *on_loss) {
    may_map = on_loss != NULL;
}

bool mappings_are_allowed(void) {
    return may_map;
}

static bool is_on_another_machine(HANDLE file) {
    FILE_REMOTE_PROTOCOL_INFO protocol;
    return GetFileInformationByHandleEx(file, FileRemoteProtocolInfo, &protocol, sizeof protocol);
}

static void *map_view(HANDLE file, size_t size) {
    HANDLE section = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!section)
        return NULL;
    void *start = MapViewOfFile(section, FILE_MAP_READ, 0, 0, size);
    CloseHandle(section);
    return start;
}

/* If the file has been cut short, zeros stand for the rest, and its new size gives that away. */
static void *copy_to_new_pages(FileHandle handle, size_t size, size_t padded_size) {
    uint8_t *start = VirtualAlloc(NULL, padded_size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!start) {
        errno = ENOMEM;
        return NULL;
    }
    size_t count = 1;
    for (size_t copied = 0; copied < size && count > 0; copied += count) {
        if (!handle_read(handle, start + copied, size - copied, &count)) {
            VirtualFree(start, 0, MEM_RELEASE);
            return NULL;
        }
    }
    return start;
}

bool mapping_open(FileMapping *mapping, FileHandle handle, const char *path, size_t size,
                  size_t padding) {
    assert(mappings_are_allowed());
    bool has_padding = align_up(size, SMALLEST_PAGE_SIZE) >= size + padding;
    void *start = NULL;
    if (has_padding && !is_on_another_machine((HANDLE)handle))
        start = map_view((HANDLE)handle, size);
    if (!start)
        start = copy_to_new_pages(handle, size, size + padding);
    *mapping = (FileMapping){.path = path, .start = start, .size = size + padding};
    return start != NULL;
}

void mapping_close(FileMapping *mapping) {
    assert(mapping->start);
    MEMORY_BASIC_INFORMATION region;
    VirtualQuery(mapping->start, &region, sizeof region);
    if (region.Type == MEM_MAPPED)
        UnmapViewOfFile(mapping->start);
    else
        VirtualFree(mapping->start, 0, MEM_RELEASE);
}
