/* Chooses a verb by the name that the program was called by, or else by its first word. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

typedef struct NamedVerb {
    const char *name;
    Verb *verb;
} NamedVerb;

static const NamedVerb by_program_name[] = {{"nasm", nasm_main}, {"ld", ld_main}, {NULL, NULL}};
static const NamedVerb by_first_word[] = {{"link", link_main},       {"run", run_main},
                                          {"check", check_main},     {"dump", dump_main},
                                          {"explain", explain_main}, {NULL, NULL}};

static Verb *find_verb(const NamedVerb *verbs, const char *name) {
    while (verbs->name && strcmp(verbs->name, name) != 0)
        verbs++;
    return verbs->verb;
}

int main(int argc, char **argv) {
    if (argc < 1)
        return 1;
    /* Messages are built from many small writes, and each is flushed whole. */
    static char error_buffer[BUFSIZ];
    setvbuf(stderr, error_buffer, _IOFBF, sizeof error_buffer);

    Words words = {(const char **)argv + 1, (size_t)argc - 1};
    const char *slash = strrchr(argv[0], '/');
    Verb *verb = find_verb(by_program_name, slash ? slash + 1 : argv[0]);
    if (!verb && words.count > 0 && (verb = find_verb(by_first_word, words.items[0])))
        words = (Words){words.items + 1, words.count - 1};
    Pool pool = {0};
    int status = (verb ? verb : assemble_main)(&pool, words);
    pool_free(&pool);
    return status;
}
