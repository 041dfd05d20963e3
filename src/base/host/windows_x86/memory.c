/* A debuggee's memory: its bytes and its regions. */
#include "base/host/windows_x86/watch.h"

static void *pointer_to(uint64_t address) {
    return (void *)(uintptr_t)address;
}

/* A read fails whole if any of it does, so it goes a page at a time. */
size_t debuggee_read(Debuggee *debuggee, uint64_t address, void *to, size_t size) {
    enum { PAGE_BYTES = 4096 };
    size_t done = 0;
    while (done < size) {
        uint64_t next = address + done;
        size_t count = MIN(size - done, (size_t)(PAGE_BYTES - next % PAGE_BYTES));
        if (next != (uintptr_t)next || !ReadProcessMemory(debuggee->process, pointer_to(next),
                                                          (uint8_t *)to + done, count, NULL))
            break;
        done += count;
    }
    return done;
}

bool write_process_memory(Debuggee *debuggee, uint64_t address, Span bytes) {
    HANDLE process = debuggee->process;
    return WriteProcessMemory(process, pointer_to(address), bytes.data, bytes.size, NULL) &&
           FlushInstructionCache(process, pointer_to(address), bytes.size);
}

Bytes *debuggee_output(Debuggee *debuggee) {
    return &debuggee->output;
}

/* Regions */

/* A library may have taken the place of one that was unloaded, so the latest counts. */
static const char *library_path_at(const Debuggee *debuggee, uint64_t base) {
    const char *path = NULL;
    FOR_EACH (const WatchedLibrary, library, &debuggee->libraries)
        if (library->base == base)
            path = library->path;
    return path;
}

static MemoryRegion describe_region(const Debuggee *debuggee,
                                    const MEMORY_BASIC_INFORMATION *found) {
    enum {
        WRITABLE =
            PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY,
        EXECUTABLE =
            PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY,
    };
    uint64_t start = (uintptr_t)found->BaseAddress;
    uint64_t base = (uintptr_t)found->AllocationBase;
    MemoryRegion region = {
        .start = start,
        .end = start + found->RegionSize,
        .is_readable = true,
        .is_writable = found->Protect & WRITABLE,
        .is_executable = found->Protect & EXECUTABLE,
        .path = found->Type == MEM_IMAGE ? library_path_at(debuggee, base) : NULL,
        .file_offset = start - base,
    };
    if (base == debuggee->base)
        region.kind = REGION_PROGRAM;
    else if (region.path)
        region.kind = REGION_LIBRARY;
    else if (debuggee->stack >= region.start && debuggee->stack < region.end)
        region.kind = REGION_STACK;
    return region;
}

void debuggee_list_regions(Debuggee *debuggee, MemoryRegions *regions) {
    regions->count = 0;
    MEMORY_BASIC_INFORMATION found;
    uint64_t address = 0;
    while (address == (uintptr_t)address &&
           VirtualQueryEx(debuggee->process, pointer_to(address), &found, sizeof found)) {
        if (found.State == MEM_COMMIT && !(found.Protect & (PAGE_NOACCESS | PAGE_GUARD)))
            VECTOR_PUSH(debuggee->job, regions, describe_region(debuggee, &found));
        address += found.RegionSize;
    }
}
