/* A program that the build runs. It joins C files into one, as amalgam.h describes:
 *
 *     one_file_generator OUTPUT.c OPENING LIST SYSTEMS
 *
 * The output starts with the text of OPENING. Each line of LIST is a file's name, as an #include
 * would spell it, then a space and its path. SYSTEMS is base/host/systems.txt. */
#include "base/file.h"
#include "one_file/generator/amalgam.h"

#include <stdio.h>

enum { OUTPUT_WORD = 1, OPENING_WORD, LIST_WORD, SYSTEMS_WORD, COMMAND_WORDS };
enum { EXPECTED_SPELLINGS = 1 << 15 };

static void generate(Job *job, void *argument) {
    char **words = argument;
    Amalgam amalgam = {.job = job, .atoms = atoms_new(job, EXPECTED_SPELLINGS)};
    read_c_files(&amalgam, words[LIST_WORD], words[SYSTEMS_WORD]);
    start_c_scopes(&amalgam);
    FOR_EACH (CFile *, file, &amalgam.files) {
        enter_c_file(&amalgam, *file);
        find_c_macros(&amalgam, *file);
        find_c_declarations(&amalgam, *file);
    }

    /* Only now is it known which of the names that headers mention are ours. */
    Bytes output = {0};
    bytes_append_text(job, &output, read_c_text(job, words[OPENING_WORD]));
    FOR_EACH (CFile *, file, &amalgam.files) {
        enter_c_file(&amalgam, *file);
        settle_c_stems(&amalgam, *file);
        write_c_file(&amalgam, *file, &output);
    }
    Span whole = bytes_span(&output);
    output_write(job, &(AsmOutput){.path = words[OUTPUT_WORD]}, &whole, 1, FILE_DATA);
}

static void print_diagnostic(void *user, const AsmDiagnostic *diagnostic) {
    (void)user;
    fprintf(stderr, "one_file_generator: %s\n", diagnostic->message);
}

int main(int argc, char **argv) {
    if (argc != COMMAND_WORDS) {
        fputs("usage: one_file_generator OUTPUT.c OPENING LIST SYSTEMS\n", stderr);
        return EXIT_FAILURE;
    }
    AsmHost host = {.report = print_diagnostic};
    return job_run(&host, generate, argv) == ASM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
