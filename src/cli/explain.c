/* `asm explain`: one instruction, byte by byte. */
#include "cli/cli.h"
#include "cli/inspect.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: asm explain 'call printf'               how an instruction is encoded\n"
    "       asm explain --bytes 'e8 bc fa ff ff'    what some bytes mean\n"
    "       asm explain --bits 16 'mov ax, [bx+2]'\n"
    "\n"
    "  --bytes           the words are bytes in hexadecimal\n"
    "  --bits 16|32|64   the mode; 64 by default\n"
    "  --org ADDRESS     where the instruction lies, for the target of a branch\n"
    "  --color WHEN      always, never, or auto: on a terminal, unless NO_COLOR is set\n";

static const Option options[] = {{"--bytes", OPTION_FLAG, option_set_bool, 0, true}};

/* Takes pairs of digits, as any dump or C string has them: e8bc, e8 bc, 0xe8, 0xbc or \xe8\xbc. */
static bool read_hex(Pool *pool, const char *text, AsmExplain *explain) {
    uint8_t *bytes = pool_allocate(pool, strlen(text) + 1);
    explain->bytes = bytes;
    for (; *(text += strspn(text, " \t\n,")); text += 2) {
        if (strncmp(text, "0x", 2) == 0 || strncmp(text, "\\x", 2) == 0)
            text += 2;
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return usage_error("--bytes takes pairs of hexadecimal digits, such as '48 89 e5'");
        bytes[explain->size++] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    }
    return true;
}

int explain_main(Pool *pool, Words words) {
    InspectCommand command = {0};
    bool is_hex = false;
    if (!parse_inspect_command(pool, &command, (OptionTable)OPTION_TABLE(options, &is_hex), words))
        return 1;
    if (command.wants_help)
        return fputs(help, stdout) < 0;
    if (command.operands.count == 0)
        return !usage_error("nothing to explain; 'asm explain --help' has examples");
    const char *text = command.operands.items[0];
    for (size_t i = 1; i < command.operands.count; i++)
        text = pool_format(pool, "%s %s", text, command.operands.items[i]);

    AsmExplain explain = {.text = is_hex ? NULL : text,
                          .bits = command.bits,
                          .address = command.origin,
                          .output = command.output};
    if (is_hex && !read_hex(pool, text, &explain))
        return 1;
    AsmHost host = reporter_host(&command.reporter);
    return reporter_finish(&command.reporter, asm_explain(&host, &explain));
}
