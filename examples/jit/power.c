/* Assembles a function while the program runs, and calls it.
 *
 * The function raises its argument to a power that is fixed when it is assembled, so the
 * preprocessor can unroll the loop. */
#define _DEFAULT_SOURCE /* for MAP_ANONYMOUS */

#include <asm/asm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef unsigned long Function(unsigned long base);

static const char source[] = "bits 64\n"
                             "    mov eax, 1\n"
                             "%rep EXPONENT\n"
                             "    imul rax, rdi\n"
                             "%endrep\n"
                             "    ret\n";

static void report(void *user, const AsmDiagnostic *diagnostic) {
    (void)user;
    fprintf(stderr, "line %u: %s\n", (unsigned)diagnostic->line, diagnostic->message);
}

/* The memory is never both writable and executable. Returns NULL on failure. */
static Function *load(AsmBuffer code) {
    union {
        void *data;
        Function *function;
    } memory = {mmap(NULL, code.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    if (memory.data == MAP_FAILED)
        return NULL;
    memcpy(memory.data, code.bytes, code.size);
    return mprotect(memory.data, code.size, PROT_READ | PROT_EXEC) == 0 ? memory.function : NULL;
}

int main(void) {
    AsmBuffer code = {0};
    AsmPrelude exponent = {ASM_PRELUDE_DEFINE, "EXPONENT=5"};
    AsmAssembly assembly = {
        .text = source,
        .text_length = strlen(source),
        .source = {.format = ASM_FORMAT_BIN, .prelude = &exponent, .prelude_count = 1},
        .output.buffer = &code,
    };
    if (asm_assemble(&(AsmHost){.report = report}, &assembly) != ASM_OK)
        return EXIT_FAILURE;
    Function *power = load(code);
    free(code.bytes);
    if (!power) {
        perror("cannot load the code");
        return EXIT_FAILURE;
    }
    printf("3 to the 5th is %lu, in %zu bytes of code.\n", power(3), code.size);
    return EXIT_SUCCESS;
}
