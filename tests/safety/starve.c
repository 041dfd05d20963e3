/* starve assemble|link FORMAT FILE...
 *
 * Makes one call of the library again and again, with each allocation failing in turn. Each call
 * must say that memory ran out, write no output, and give back every block and descriptor. Prints
 * how the call ends when nothing fails. */
#include "asm/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_INPUTS = 8 };

#define OUTPUT "starved.out"

typedef struct Pantry {
    size_t allocations, failing;
    long live_blocks;
} Pantry;

static void *allocate(void *user, void *block, size_t size) {
    Pantry *pantry = user;
    if (size == 0) {
        pantry->live_blocks--;
        free(block);
        return NULL;
    }
    if (++pantry->allocations == pantry->failing)
        return NULL;
    pantry->live_blocks += !block;
    return realloc(block, size);
}

static void require(bool holds, const Pantry *pantry, const char *complaint) {
    if (holds)
        return;
    fprintf(stderr, "starve: with allocation %zu failing, %s\n", pantry->failing, complaint);
    exit(1);
}

static int first_free_descriptor(void) {
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

static AsmStatus call(Pantry *pantry, int count, char **words) {
    AsmHost host = {.user = pantry, .allocate = allocate};
    AsmSourceOptions source = {.format_name = words[2], .debug_information = true};
    require(asm_find_format(words[2], &source.format), pantry, "the format is unknown");
    if (strcmp(words[1], "assemble") == 0)
        return asm_assemble(&host, &(AsmAssembly){.path = words[3],
                                                  .source = source,
                                                  .output.path = OUTPUT,
                                                  .listing.path = "starved.lst",
                                                  .dependencies = {.output.path = "starved.d"}});
    AsmInput inputs[MOST_INPUTS];
    AsmLink link = {inputs, .source = source, .output.path = OUTPUT, .map.path = "starved.map"};
    for (int i = 3; i < count; i++)
        inputs[link.input_count++] = (AsmInput){.name = words[i]};
    return asm_link(&host, &link);
}

int main(int argc, char **argv) {
    int descriptor = first_free_descriptor();
    require(argc > 3 && argc <= 3 + MOST_INPUTS, &(Pantry){0}, "the arguments are wrong");
    remove(OUTPUT);
    for (size_t failing = 1;; failing++) {
        Pantry pantry = {.failing = failing};
        AsmStatus status = call(&pantry, argc, argv);
        require(pantry.live_blocks == 0, &pantry, "a block leaked");
        require(first_free_descriptor() == descriptor, &pantry, "a descriptor leaked");
        if (pantry.allocations < failing) {
            require(failing > 10, &pantry, "the call did almost nothing");
            return puts(status == ASM_OK ? "succeeded" : "failed") < 0;
        }
        require(status == ASM_OUT_OF_MEMORY, &pantry, "the call did not say so");
        require(access(OUTPUT, F_OK) != 0, &pantry, "there is an output");
    }
}
