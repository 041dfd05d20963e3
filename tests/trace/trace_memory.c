/* trace-memory STEPS SOURCE
 *
 * Traces so many steps in every form, and prints the most bytes that the library held at one time.
 */
#include "asm/run.h"
#include "meter.h"

#include <stdio.h>

static bool discard(void *user, const char *text, size_t length) {
    (void)user;
    (void)text;
    return length > 0;
}

int main(int count, char **words) {
    if (count != 3)
        return 2;
    AsmTrace trace = {
        .text.write = discard,
        .draws_stack = true,
        .unfolds_loops = true,
        .json_path = "/dev/null",
        .html_path = "page.html",
        .most_steps = strtoull(words[1], NULL, 10),
    };
    AsmInput input = {.name = words[2]};
    AsmRun run = {.link = {&input, .input_count = 1}, .trace = &trace};
    Meter meter = {0};
    AsmRunResult result;
    AsmStatus status =
        asm_run(&(AsmHost){.user = &meter, .allocate = metered_allocate}, &run, &result);
    printf("%zu\n", meter.peak);
    return status != ASM_OK || !result.was_stopped;
}
