/* The linker's options, which `asm link`, `asm run` and `ld` share. */
#ifndef CLI_LINK_OPTIONS_H
#define CLI_LINK_OPTIONS_H

#include "asm/link.h"
#include "cli/options.h"
#include "cli/report.h"

enum { DEEPEST_SAVED_MODE = 32 };

typedef struct LinkCommand {
    AsmLink link;
    Reporter reporter;
    AsmInputMode mode; /* for the inputs that come next */
    AsmInputMode saved_modes[DEEPEST_SAVED_MODE];
    size_t saved_mode_count;
    bool wants_help, wants_version, only_version;
} LinkCommand;

OptionTable link_option_table(LinkCommand *command);

/* Reads the words of `asm link` or `asm run`. Returns false after printing an error. */
bool parse_link_command(Pool *pool, LinkCommand *command, Words words);

/* Returns the exit status. */
int run_link_command(LinkCommand *command);

#endif
