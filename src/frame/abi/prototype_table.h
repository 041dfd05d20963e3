/* Prototypes are kept as text, which is easy to read and gives the loader nothing to relocate:
 *
 *     open(string path, flags flags, [flags mode]) int
 *     time(destination? result) long
 *
 * Each type is an ArgumentType. A question mark allows a null pointer, and brackets mark a
 * parameter that is not always read. A table's rows are in order of name, as strcmp has it. */
#ifndef FRAME_ABI_PROTOTYPE_TABLE_H
#define FRAME_ABI_PROTOTYPE_TABLE_H

#include "frame/abi/prototypes.h"

typedef char PrototypeRow[96];

/* NULL if no row has the name. */
const char *find_prototype_row(const PrototypeRow *rows, size_t count, Text name);

Prototype parse_prototype(const char *row);

/* Removes the first word and the space after it. The word is empty if there are no more. */
Text take_table_word(Text *rest);

/* The two tables, so that a test can go through every row. */
const PrototypeRow *library_function_rows(size_t *count);
const PrototypeRow *system_call_rows(size_t *count);

#endif
