#include "assemble/format.h"
#include "object/flat.h"

static void declare_section(Assembler *as, Section *section, const Token *at, bool is_new) {
    (void)as, (void)section, (void)at, (void)is_new;
}

static bool can_relocate(AsmFormat format, RelocationKind kind, unsigned width) {
    (void)format;
    return flat_can_relocate(kind, width);
}

static Pieces write(Assembler *as) {
    FlatImage image = flat_place(as->job, as->object);
    return flat_write(as->job, &image);
}

const Format flat_format = {.id = ASM_FORMAT_BIN,
                            .name = "bin",
                            .bits = 16,
                            .macros = "",
                            .declare_section = declare_section,
                            .can_relocate = can_relocate,
                            .write = write};
