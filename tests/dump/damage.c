/* damage ROUNDS FILE
 *
 * Dumps the file many times, cut short or with a few bytes changed, and then with each allocation
 * failing in turn. A dump may succeed, or fail with an error that names the file; but it may not
 * crash, leak or print a control character. */
#include "asm/inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20, HEADERS = 1024 };

typedef struct Trial {
    const char *path;
    long budget, live; /* of allocations */
    bool blamed_file, printed_control;
} Trial;

static void hear(void *user, const AsmDiagnostic *diagnostic) {
    Trial *trial = user;
    trial->blamed_file |= diagnostic->file && strstr(diagnostic->file, trial->path);
}

static bool look_at(void *user, const char *text, size_t length) {
    for (const char *end = text + length; text < end; text++)
        ((Trial *)user)->printed_control |= (*text & 0xe0) == 0 && *text != '\n';
    return true;
}

static void *count_blocks(void *user, void *block, size_t size) {
    Trial *trial = user;
    if (size > 0 && trial->budget-- <= 0)
        return NULL;
    trial->live += (size > 0) - (block != NULL);
    return size > 0 ? realloc(block, size) : (free(block), NULL);
}

static AsmStatus try_dump(Trial trial, const uint8_t *bytes, size_t size, AsmDumpView view) {
    AsmHost host = {.user = &trial, .report = hear, .allocate = count_blocks};
    AsmDump dump = {trial.path, bytes, size, view, .output = {&trial, look_at, false}};
    AsmStatus status = asm_dump(&host, &dump);
    const char *fault = trial.live != 0                              ? "leaked"
                        : trial.printed_control                      ? "printed a control character"
                        : status == ASM_FAILED && !trial.blamed_file ? "failed without naming it"
                                                                     : NULL;
    if (fault) {
        fprintf(stderr, "a dump of %s %s\n", trial.path, fault);
        exit(1);
    }
    return status;
}

static size_t below(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}

/* The tables that matter most lie at the two ends. */
static void try_damaged(const char *path, const uint8_t *original, size_t size, uint64_t round) {
    uint64_t state = round;
    size_t kept = below(&state, 8) == 0 ? 1 + below(&state, size) : size;
    uint8_t *bytes = memcpy(malloc(kept), original, kept);
    for (size_t changes = 1 + below(&state, 4); changes > 0; changes--) {
        size_t at = below(&state, below(&state, 2) || kept < HEADERS ? kept : HEADERS);
        bytes[below(&state, 2) ? at : kept - 1 - at] =
            (uint8_t)(below(&state, 2) ? below(&state, 256) : below(&state, 3) - 1);
    }
    try_dump((Trial){path, .budget = INT32_MAX}, bytes, kept, ASM_DUMP_ALL);
    try_dump((Trial){path, .budget = INT32_MAX}, bytes, kept, ASM_DUMP_SOURCE);
    free(bytes);
}

int main(int argc, char **argv) {
    static uint8_t original[LARGEST_FILE];
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!file)
        return 1;
    size_t size = fread(original, 1, sizeof original, file);
    fclose(file);
    for (uint64_t round = strtoull(argv[1], NULL, 10); round > 0; round--)
        try_damaged(argv[2], original, size, round);
    Trial trial = {.path = argv[2]};
    while (try_dump(trial, original, size, ASM_DUMP_SOURCE) == ASM_OUT_OF_MEMORY)
        trial.budget++;
    AsmStatus status;
    for (trial.budget = 0;
         (status = try_dump(trial, original, size, ASM_DUMP_ALL)) == ASM_OUT_OF_MEMORY;)
        trial.budget++;
    return status != ASM_OK;
}
