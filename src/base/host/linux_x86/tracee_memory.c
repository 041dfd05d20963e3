/* A debuggee's memory, through /proc: its bytes, its regions, and what it writes out of them. */
#include "base/file.h"
#include "base/host/linux_x86/tracee.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROC_PATH_ROOM = sizeof "/proc/-2147483648/maps" };

static int open_process_memory(pid_t process) {
    char path[PROC_PATH_ROOM];
    snprintf(path, sizeof path, "/proc/%d/mem", (int)process);
    return open(path, O_RDWR | O_CLOEXEC);
}

static int memory_of(Debuggee *debuggee) {
    if (debuggee->memory < 0)
        debuggee->memory = open_process_memory(debuggee->thread);
    return debuggee->memory;
}

size_t debuggee_read(Debuggee *debuggee, uint64_t address, void *to, size_t size) {
    if (address > INT64_MAX)
        return 0;
    ssize_t count = pread(memory_of(debuggee), to, size, (off_t)address);
    return count > 0 ? (size_t)count : 0;
}

bool write_process_memory(Debuggee *debuggee, uint64_t address, Span bytes) {
    return pwrite(memory_of(debuggee), bytes.data, bytes.size, (off_t)address) >= 0;
}

void remove_breakpoints_from_child(Debuggee *debuggee, pid_t child) {
    int memory = debuggee->patches.breakpoints ? open_process_memory(child) : -1;
    if (memory < 0)
        return;
    int own_memory = debuggee->memory;
    debuggee->memory = memory;
    restore_code(debuggee);
    debuggee->memory = own_memory;
    close(memory);
}

/* Regions */

static RegionKind region_kind(Text name) {
    if (text_starts_with(name, TEXT("/memfd:" IMAGE_FILE_NAME)))
        return REGION_PROGRAM;
    if (text_starts_with(name, TEXT("/")) || text_equal(name, TEXT("[vdso]")))
        return REGION_LIBRARY;
    if (text_equal(name, TEXT("[heap]")))
        return REGION_HEAP;
    return text_equal(name, TEXT("[stack]")) ? REGION_STACK : REGION_OTHER;
}

static const char *after_field(const char *at) {
    at += strcspn(at, " \n");
    return at + strspn(at, " ");
}

/* START-END rwxp OFFSET DEVICE INODE NAME */
static MemoryRegion parse_region(Arena *arena, const char *line) {
    enum { HEXADECIMAL = 16 };
    MemoryRegion region = {0};
    char *dash;
    region.start = strtoull(line, &dash, HEXADECIMAL);
    region.end = strtoull(dash + 1, NULL, HEXADECIMAL);
    const char *access = after_field(line);
    region.is_readable = access[0] == 'r';
    region.is_writable = access[1] == 'w';
    region.is_executable = access[2] == 'x';
    const char *offset = after_field(access);
    region.file_offset = strtoull(offset, NULL, HEXADECIMAL);
    const char *last_field = after_field(after_field(after_field(offset)));
    Text name = {last_field, strcspn(last_field, "\n")};
    region.kind = region_kind(name);
    if (text_starts_with(name, TEXT("/")))
        region.path = text_copy(arena, name).data;
    return region;
}

void debuggee_list_regions(Debuggee *debuggee, MemoryRegions *regions) {
    Job *job = debuggee->job;
    regions->count = 0;
    char path[PROC_PATH_ROOM];
    snprintf(path, sizeof path, "/proc/%d/maps", (int)debuggee->thread);
    File file;
    if (!file_read(job, path, &file))
        return;
    const char *line = (const char *)file.contents.data;
    for (const char *end = strchr(line, '\n'); end; end = strchr(line, '\n')) {
        VECTOR_PUSH(job, regions, parse_region(&job->arena, line));
        line = end + 1;
    }
}

/* Output */

/* How one of the two sets of system calls does `write` and `writev`. */
typedef struct WriteCalls {
    int64_t write, write_pieces;
    uint8_t word_size;
    uint8_t descriptor, data; /* the numbers of the registers */
} WriteCalls;

static const WriteCalls calls_64 = {1, 20, 8, 7, 6};
static const WriteCalls calls_32 = {4, 146, 4, 3, 1};

static const WriteCalls *calls_in_use(Debuggee *debuggee) {
    static const uint8_t int_0x80[] = {0xcd, 0x80};
    uint8_t instruction[sizeof int_0x80] = {0};
    debuggee_read(debuggee, debuggee->cpu.ip - sizeof instruction, instruction, sizeof instruction);
    bool is_int_0x80 = memcmp(instruction, int_0x80, sizeof int_0x80) == 0;
    return debuggee->is_32_bit || is_int_0x80 ? &calls_32 : &calls_64;
}

static void record_bytes(Debuggee *debuggee, uint64_t address, uint64_t size) {
    Bytes *output = &debuggee->output;
    size_t wanted = (size_t)MIN(size, MOST_RECORDED_OUTPUT - output->count);
    VECTOR_RESERVE(debuggee->job, output, wanted);
    if (wanted > 0)
        output->count += debuggee_read(debuggee, address, output->items + output->count, wanted);
}

/* Each piece is an address and a size. */
static void record_pieces(Debuggee *debuggee, uint64_t pieces, size_t word_size, uint64_t total) {
    uint8_t piece[2 * sizeof(uint64_t)];
    size_t piece_size = 2 * word_size;
    while (total > 0 && debuggee_read(debuggee, pieces, piece, piece_size) == piece_size) {
        uint64_t size = MIN(total, load_le(piece + word_size, word_size));
        record_bytes(debuggee, load_le(piece, word_size), size);
        total -= size;
        pieces += piece_size;
    }
}

/* On the way into a call, its result is still an error number. */
void record_output(Debuggee *debuggee) {
    if (debuggee->system_call < 0)
        return;
    const WriteCalls *calls = calls_in_use(debuggee);
    const uint64_t *registers = debuggee->cpu.general;
    int64_t written = sign_extend(registers[0], calls->word_size);
    uint32_t descriptor = (uint32_t)registers[calls->descriptor];
    if (written <= 0 || (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO))
        return;
    uint64_t data = registers[calls->data];
    if (debuggee->system_call == calls->write)
        record_bytes(debuggee, data, (uint64_t)written);
    else if (debuggee->system_call == calls->write_pieces)
        record_pieces(debuggee, data, calls->word_size, (uint64_t)written);
}

Bytes *debuggee_output(Debuggee *debuggee) {
    return &debuggee->output;
}
