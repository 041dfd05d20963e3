/* The contents of a section as lines of NASM: with addresses and bytes in a margin, for reading, or
 * without, and spelt so that they assemble to the same bytes. */
#ifndef DUMP_LINES_H
#define DUMP_LINES_H

#include "dump/printer.h"
#include "dump/walk.h"

typedef struct Lines {
    const Binary *binary;
    Printer *printer;
    bool is_source;
    unsigned address_digits;
} Lines;

/* Prints from `start` to the offset `end`, with the labels there. */
void print_lines(Lines *lines, Spot start, uint64_t end);

/* Prints the instruction alone. */
void print_instruction(const Lines *lines, const Piece *piece);

/* data.c: prints the piece as data, whatever it is. */
void print_data(const Lines *lines, const Piece *piece);

/* Starts the line of `size` bytes at an offset in the piece. */
void print_margin(const Lines *lines, const Piece *piece, uint64_t offset, size_t size);

/* expression.c: values as the names that they stand for. The texts are in the job's arena. */

/* `operand` is NULL if the field is on a data line of its own. */
Text express_relocation(const Lines *lines, const Piece *piece, const Relocation *relocation,
                        const X86DecodedOperand *operand);

/* Empty if the value is best left as a number. */
Text express_operand(const Lines *lines, const Piece *piece, const X86DecodedOperand *operand);

/* Whether the linker subtracts the field's own address. */
bool counts_from_field(const Binary *binary, const Relocation *relocation);

/* What is written after `wrt`, or "". Only a compiler can ask for some kinds. */
const char *relocation_suffix(const Binary *binary, const Relocation *relocation);
bool can_be_written(const Relocation *relocation);

#endif
