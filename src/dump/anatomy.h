/* Takes an instruction apart: a row for each part, with its bytes, its name and what it says. */
#ifndef DUMP_ANATOMY_H
#define DUMP_ANATOMY_H

#include "dump/lines.h"

void print_anatomy(Printer *printer, const Binary *binary, const Piece *piece);

/* As in "48 89 e5". */
const char *in_hex(Arena *arena, const uint8_t *bytes, size_t count);

#endif
