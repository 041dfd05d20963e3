/* spoil ROUNDS FILE INPUT...
 *
 * Links the inputs many times, each with FILE cut short or with a few of its
 * bytes changed, and then once for each allocation with that allocation failing. A link may succeed
 * or report an error, but not crash, leak or fail silently. */
#include "asm/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20, LARGEST_BLOCK = 4 << 20, MOST_INPUTS = 8, MOST_CHANGES = 4 };

typedef struct Trial {
    AsmLink link;
    const char *path;
    size_t allocations_left;
    long live_blocks;
    bool has_error, names_file;
} Trial;

static void note_message(void *user, const AsmDiagnostic *diagnostic) {
    Trial *trial = user;
    trial->has_error |= diagnostic->severity == ASM_ERROR;
    trial->names_file |= diagnostic->file && strstr(diagnostic->file, trial->path);
}

static void *allocate(void *user, void *block, size_t size) {
    Trial *trial = user;
    if (size == 0) {
        trial->live_blocks--;
        free(block);
        return NULL;
    }
    if (size > LARGEST_BLOCK || trial->allocations_left-- == 0)
        return NULL;
    trial->live_blocks += !block;
    return realloc(block, size);
}

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "spoil: %s\n", what);
    exit(1);
}

static AsmStatus try_link(Trial *trial, const uint8_t *bytes, size_t size, size_t allocations) {
    remove(trial->path);
    FILE *file = fopen(trial->path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write");
    AsmBuffer image = {0}, map = {0};
    AsmLink link = trial->link;
    link.output.buffer = &image;
    link.map.buffer = &map;
    trial->allocations_left = allocations;
    trial->has_error = trial->names_file = false;
    AsmStatus status = asm_link(&(AsmHost){trial, note_message, .allocate = allocate}, &link);
    require(status != ASM_FAILED || trial->has_error, "a link failed with no error");
    require(trial->live_blocks == (image.bytes != NULL) + (map.bytes != NULL), "a link leaked");
    trial->live_blocks = 0;
    free(image.bytes);
    free(map.bytes);
    return status;
}

static size_t random_below(uint64_t *seed, size_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}

static void spoil(Trial *trial, const uint8_t *original, size_t size, uint64_t seed) {
    static uint8_t bytes[LARGEST_FILE];
    static const uint8_t edges[] = {0, 1, 2, 8, 0x7f, 0x80, 0xff};
    memcpy(bytes, original, size);
    trial->link.collect_sections = seed % 2;
    trial->link.kind = seed % 16 == 0 ? ASM_IMAGE_SHARED : (AsmImageKind)(seed % 3);
    if (seed % 16 == 0) {
        AsmStatus status = try_link(trial, bytes, random_below(&seed, size), SIZE_MAX);
        require(status == ASM_OK || trial->names_file,
                "the error for a truncated file does not name it");
        return;
    }
    for (size_t left = 1 + random_below(&seed, MOST_CHANGES); left > 0; left--) {
        size_t at = random_below(&seed, size), choice = random_below(&seed, 2 * sizeof edges);
        bytes[at] = choice < sizeof edges ? edges[choice] : (uint8_t)random_below(&seed, 256);
    }
    try_link(trial, bytes, size, SIZE_MAX);
}

int main(int argc, char **argv) {
    static uint8_t original[LARGEST_FILE];
    require(argc > 3 && argc <= 3 + MOST_INPUTS, "usage: spoil ROUNDS FILE INPUT...");
    AsmInput inputs[MOST_INPUTS];
    Trial trial = {{inputs, .gnu_rules = true, .kind = ASM_IMAGE_SHARED}, .path = argv[2]};
    for (int i = 3; i < argc; i++)
        inputs[trial.link.input_count++] = (AsmInput){.name = argv[i]};
    FILE *file = fopen(trial.path, "rb");
    require(file, "cannot read");
    size_t size = fread(original, 1, sizeof original, file);
    fclose(file);
    require(size > 0, "the file is empty");

    for (uint64_t seed = strtoull(argv[1], NULL, 10); seed > 0; seed--)
        spoil(&trial, original, size, seed);
    trial.link.kind = ASM_IMAGE_SHARED;
    AsmStatus status = ASM_OUT_OF_MEMORY;
    for (size_t allowed = 0; status == ASM_OUT_OF_MEMORY; allowed++)
        status = try_link(&trial, original, size, allowed);
    require(status == ASM_OK, "the unspoiled file does not link");
    return 0;
}
