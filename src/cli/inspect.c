#include "cli/inspect.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool set_bits(const OptionUse *use) {
    if (strcmp(use->value, "16") != 0 && strcmp(use->value, "32") != 0 &&
        strcmp(use->value, "64") != 0)
        return usage_error("--bits takes 16, 32 or 64, not '%s'", use->value);
    *(unsigned *)use->target = (unsigned)strtoul(use->value, NULL, 10);
    return true;
}

static bool set_origin(const OptionUse *use) {
    InspectCommand *command = use->target;
    char *end;
    errno = 0;
    command->has_origin = true;
    command->origin = strtoull(use->value, &end, strpbrk(use->value, "xX") ? 16 : 10);
    if (errno || *end || *use->value < '0' || *use->value > '9')
        return usage_error("--org takes an address such as 0x7c00, not '%s'", use->value);
    return true;
}

static bool set_colour(const OptionUse *use) {
    bool always = strcmp(use->value, "always") == 0, automatic = strcmp(use->value, "auto") == 0;
    if (!always && !automatic && strcmp(use->value, "never") != 0)
        return usage_error("--color takes always, never or auto, not '%s'", use->value);
    *(bool *)use->target = always || (automatic && wants_colour(stdout));
    return true;
}

static bool write_to_stdout(void *user, const char *text, size_t length) {
    (void)user;
    if (fwrite(text, 1, length, stdout) == length && fflush(stdout) == 0)
        return true;
    return usage_error("cannot write the output: %s", strerror(errno));
}

#define AT(member) offsetof(InspectCommand, member)

static const Option shared_options[] = {
    {"", OPTION_VALUE, option_add_word, AT(operands), 0},
    {"--bits", OPTION_VALUE, set_bits, AT(bits), 0},
    {"--org", OPTION_VALUE, set_origin, 0, 0},
    {"--color", OPTION_VALUE, set_colour, AT(output.coloured), 0},
    {"--help", OPTION_FLAG, option_set_bool, AT(wants_help), true},
    {"-h", OPTION_FLAG, option_set_bool, AT(wants_help), true},
};

bool parse_inspect_command(Pool *pool, InspectCommand *command, OptionTable own, Words words) {
    OptionTable tables[] = {own, OPTION_TABLE(shared_options, command),
                            reporter_option_table(&command->reporter)};
    command->output = (AsmTextOutput){.write = write_to_stdout, .coloured = wants_colour(stdout)};
    return options_parse(pool, tables, sizeof tables / sizeof tables[0], words);
}
