/* The build ID: a note by which tools match a program with its debug information. It need only
 * differ between outputs that differ, so it is a fast hash of the file, not a secure one. */
#include "base/diagnostic.h"
#include "link/elf/elf_link.h"

#include <stdlib.h>

enum { NOTE_HEADER_SIZE = 16, HASH_SIZE = 20, LANES = 8, STRIDE = 8 * LANES };

static Span parse_id(Job *job, const char *digits) {
    size_t length = strlen(digits);
    if (length == 0 || length % 2 != 0 || strspn(digits, "0123456789abcdefABCDEF") != length)
        report_fatal(job, NULL, "the build ID '%s' is not pairs of hexadecimal digits", digits);
    uint8_t *bytes = arena_allocate(&job->arena, length / 2);
    for (size_t i = 0; i < length / 2; i++)
        bytes[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    return (Span){bytes, length / 2};
}

void plan_build_id(ElfLink *elf) {
    static const uint8_t blank[HASH_SIZE];
    if (!elf->options->has_build_id)
        return;
    Job *job = elf->job;
    Span id =
        elf->options->build_id ? parse_id(job, elf->options->build_id) : (Span){blank, HASH_SIZE};
    Bytes note = {0};
    bytes_append_le(job, &note, sizeof "GNU", 4);
    bytes_append_le(job, &note, id.size, 4);
    bytes_append_le(job, &note, NT_GNU_BUILD_ID, 4);
    bytes_append(job, &note, "GNU", sizeof "GNU");
    bytes_append(job, &note, id.data, id.size);
    bytes_pad_to_multiple(job, &note, 4);
    table_set(elf, TABLE_BUILD_ID, bytes_span(&note));
}

/* The lanes do not wait for each other, so this runs at the speed of memory. */
static void absorb(uint64_t *restrict lanes, const uint8_t *restrict bytes, size_t size) {
    for (size_t at = 0; at + STRIDE <= size; at += STRIDE)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] = hash_mix(lanes[lane], load_le(bytes + at + 8 * lane, 8));
}

void write_build_id(ElfLink *elf) {
    if (!elf->options->has_build_id || elf->options->build_id)
        return;
    const Linker *linker = elf->linker;
    uint64_t lanes[LANES] = {1, 2, 3, 4, 5, 6, 7, 8};
    uint8_t tail[STRIDE] = {0};
    size_t rest = linker->image_size % STRIDE;
    memcpy(tail, linker->image + linker->image_size - rest, rest);
    absorb(lanes, linker->image, linker->image_size);
    absorb(lanes, tail, STRIDE);
    uint64_t hash = linker->image_size;
    for (size_t at = 0; at < HASH_SIZE; at += 4) {
        for (size_t lane = 0; lane < LANES; lane++)
            hash = hash_mix(hash, lanes[lane]);
        store_le(table_bytes(elf, TABLE_BUILD_ID) + NOTE_HEADER_SIZE + at, hash, 4);
    }
}
