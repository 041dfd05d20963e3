/* `asm check`: assembles each source for its findings alone. */
#include "cli/cli.h"
#include "cli/report.h"
#include "cli/source_options.h"

#include <stdlib.h>
#include <string.h>

typedef struct Command {
    AsmSourceOptions source;
    Reporter reporter;
    Words inputs;
    bool wants_frames, wants_help;
    bool has_findings;
} Command;

static const char help[] =
    "Usage: asm check main.asm util.asm       on Linux\n"
    "       asm check -f win64 main.asm       on Windows\n"
    "       asm check --frames main.asm       also show each function's frame\n"
    "\n"
    "Looks for broken calling conventions, and exits with 1 if it finds any.\n"
    "\n"
    "  -f FORMAT       picks the convention: elf64 (the default) elfx32 elf32 win64 win32 coff\n"
    "  --frames        also print each function's frame\n"
    "  -w-check-NAME   be silent about align, shadow, balance, preserve, varargs, clobber or exit\n"
    "  -I -D -U -P     as when assembling\n";

static const Option rows[] = {
    {"", OPTION_VALUE, option_add_word, offsetof(Command, inputs), 0},
    {"--frames", OPTION_FLAG, option_set_bool, offsetof(Command, wants_frames), true},
    {"-h", OPTION_FLAG, option_set_bool, offsetof(Command, wants_help), true},
    {"--help", OPTION_FLAG, option_set_bool, offsetof(Command, wants_help), true},
};

static void notice_and_print(void *user, const AsmDiagnostic *diagnostic) {
    Command *command = user;
    AsmHost printer = reporter_host(&command->reporter);
    command->has_findings |=
        diagnostic->warning && strncmp(diagnostic->warning, "check-", strlen("check-")) == 0;
    printer.report(printer.user, diagnostic);
}

int check_main(Pool *pool, Words words) {
    Command command = {0};
    OptionTable tables[] = {OPTION_TABLE(rows, &command), source_option_table(&command.source),
                            reporter_option_table(&command.reporter)};
    if (!options_parse(pool, tables, sizeof tables / sizeof tables[0], words))
        return EXIT_FAILURE;
    if (command.wants_help)
        return fputs(help, stdout) < 0;
    if (command.inputs.count == 0)
        return !usage_error("no input file; try asm check --help");
    command.source.format_is_guess = !command.source.format_name;
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < command.inputs.count; i++) {
        AsmAssembly assembly = {command.inputs.items[i], .source = command.source,
                                .goal = ASM_GOAL_CHECK,
                                .output.path = command.wants_frames ? "-" : NULL};
        AsmHost host = {.user = &command, .report = notice_and_print};
        status |= reporter_finish(&command.reporter, asm_assemble(&host, &assembly));
    }
    return command.has_findings ? EXIT_FAILURE : status;
}
