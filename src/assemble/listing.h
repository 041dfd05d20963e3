/* The listing: each source line beside its address and bytes, in NASM's columns. Lines are
 * collected as they are read, and get their bytes only when layout is final. */
#ifndef ASSEMBLE_LISTING_H
#define ASSEMBLE_LISTING_H

#include "assemble/state.h"

typedef struct Listing Listing;

Listing *listing_new(Assembler *as);
void listing_start_pass(Listing *listing);

/* For PreprocHost.list. */
void listing_add_line(void *opaque, const ListedLine *line);

/* Brackets the assembling of one statement, which belongs to the last line added. */
void listing_begin_statement(Listing *listing, Tokens statement);
void listing_end_statement(Listing *listing);

/* Statements whose bytes are summed up rather than shown. */
typedef enum ListedKind { LISTED_BYTES, LISTED_ROOM, LISTED_REPEAT, LISTED_FILE } ListedKind;

/* `unit` is the size of one copy of a repeat. */
void listing_note(Assembler *as, ListedKind kind, uint64_t unit);

void listing_switch(Listing *listing, bool is_on);

/* The letters of -L, each group with an optional + or - before it. */
void listing_set_options(Listing *listing, Text letters);

/* Without `has_bytes`, as after errors, only the lines and the messages are listed. */
Span listing_text(Listing *listing, bool has_bytes);

#endif
