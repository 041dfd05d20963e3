/* Prints the microseconds that the library takes for one instruction, with all that a call sets up.
 */
#include "asm/asm.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 20, CALLS = 2000 };

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static bool assemble_once(void) {
    static const char text[] = "add eax, [ebx+8]";
    AsmBuffer code = {0};
    AsmAssembly assembly = {.text = text,
                            .text_length = sizeof text - 1,
                            .source.format = ASM_FORMAT_BIN,
                            .output.buffer = &code};
    bool is_right =
        asm_assemble(NULL, &assembly) == ASM_OK && code.size == 5 && code.bytes[2] == 0x03;
    free(code.bytes);
    return is_right;
}

int main(void) {
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = microseconds();
        for (int i = 0; i < CALLS; i++)
            if (!assemble_once())
                return 1;
        double each = (microseconds() - start) / CALLS;
        best = each < best ? each : best;
    }
    printf("%.1f\n", best);
    return 0;
}
