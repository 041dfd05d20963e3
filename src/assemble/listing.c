#include "assemble/listing.h"

#include "assemble/output.h"
#include "syntax/literal.h"

#include <stdlib.h>

enum { BYTES_COLUMN_WIDTH = 18, MOST_QUESTION_MARKS = 8 };

typedef struct Row {
    Text text;
    Place place;
    Position start, end;
    uint64_t unit;
    unsigned depth;
    ListedKind kind;
    bool has_statement, is_decimal;
} Row;

struct Listing {
    Assembler *as;
    VECTOR(Row) rows;
    Arena texts;
    uint32_t options; /* a bit for each letter */
    bool is_on;
    const Output *output; /* that the statement under way began in */
    Bytes text;
    Bytes column; /* the bytes column of the line being printed */
};

static bool has_option(const Listing *listing, char letter) {
    return listing->options >> (letter - 'a') & 1;
}

void listing_set_options(Listing *listing, Text letters) {
    bool is_adding = true;
    for (const char *at = letters.data; at < letters.data + letters.length; at++) {
        uint32_t bit = *at >= 'a' && *at <= 'z' ? 1U << (*at - 'a') : 0;
        is_adding = *at == '+' || (is_adding && *at != '-');
        listing->options = is_adding ? listing->options | bit : listing->options & ~bit;
    }
}

Listing *listing_new(Assembler *as) {
    Listing *listing = ARENA_NEW(&as->job->arena, Listing);
    listing->as = as;
    listing->texts = arena_new(as->job);
    return listing;
}

void listing_start_pass(Listing *listing) {
    const char *letters = listing->as->request->listing_options;
    listing->rows.count = listing->options = 0;
    listing->is_on = true;
    arena_clear(&listing->texts);
    if (letters)
        listing_set_options(listing, text_of(strchr(letters, '+') ? "bdefms" : letters));
}

void listing_switch(Listing *listing, bool is_on) {
    listing->is_on = is_on;
}

static void add_row(Listing *listing, Text text, Place place, unsigned depth) {
    Row row = {text_copy(&listing->texts, text), place, .depth = depth,
               .is_decimal = has_option(listing, 'd')};
    VECTOR_PUSH(listing->as->job, &listing->rows, row);
}

void listing_add_line(void *opaque, const ListedLine *line) {
    Listing *listing = opaque;
    bool is_left_out = line->kind == LISTED_CALL         ? !has_option(listing, 'm')
                       : line->kind == LISTED_DEFINITION ? !has_option(listing, 's')
                                                         : false;
    is_left_out |= line->is_hidden && !has_option(listing, 'f');
    is_left_out |= line->is_built_in && !line->is_hidden && !has_option(listing, 'b');
    if (listing->is_on && !is_left_out)
        add_row(listing, line->text, line->place, line->depth);
}

void listing_begin_statement(Listing *listing, Tokens statement) {
    Assembler *as = listing->as;
    listing->output = NULL;
    if (!listing->is_on || listing->rows.count == 0)
        return;
    Row last = VECTOR_LAST(&listing->rows);
    if (has_option(listing, 'e')) {
        Text text =
            text_format(&as->unit->line_arena, " ;;; %s", unit_spell(as->unit, statement).data);
        add_row(listing, text, last.place, last.depth);
    } else if (last.has_statement) {
        add_row(listing, TEXT(""), last.place, last.depth);
    }
    listing->output = as->output;
    VECTOR_LAST(&listing->rows).start = as->output ? end_of(as->output) : (Position){0};
}

void listing_end_statement(Listing *listing) {
    const Output *output = listing->as->output;
    if (!listing->is_on || listing->rows.count == 0)
        return;
    Row *row = &VECTOR_LAST(&listing->rows);
    if (output && !listing->output && listing->as->outputs.count == 1)
        row->start = (Position){.base = output->base};
    row->end = output ? end_of(output) : row->start;
    row->has_statement =
        output && row->end.base == row->start.base &&
        (output == listing->output || !listing->output) &&
        (row->end.offset != row->start.offset || row->end.anchor != row->start.anchor);
    if (row->has_statement && !output->keeps_bytes)
        row->kind = LISTED_ROOM;
    if (!row->has_statement && row->text.length == 0 && listing->rows.count > 1 &&
        row[-1].has_statement && row[-1].place.line == row->place.line)
        listing->rows.count--;
}

void listing_note(Assembler *as, ListedKind kind, uint64_t unit) {
    Listing *listing = as->listing;
    if (listing->is_on && listing->rows.count > 0 &&
        VECTOR_LAST(&listing->rows).kind != LISTED_ROOM) {
        VECTOR_LAST(&listing->rows).kind = kind;
        VECTOR_LAST(&listing->rows).unit = unit;
    }
}

static void pad_to(Listing *listing, size_t end) {
    while (listing->text.count < end)
        VECTOR_PUSH(listing->as->job, &listing->text, ' ');
}

static void put_number(Listing *listing, uint64_t number, size_t width) {
    size_t digits = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    pad_to(listing, listing->text.count + width - MIN(digits, width));
    append_digits(listing->as->job, &listing->text, number, DECIMAL);
}

/* Prints one line with the pending column. Only a row's first line shows its text. */
static void print_line(Listing *listing, Row *row, int64_t address) {
    Job *job = listing->as->job;
    Bytes *text = &listing->text;
    put_number(listing, sources_shown_line(&listing->as->unit->sources, row->place), 6);
    VECTOR_PUSH(job, text, ' ');
    size_t start = text->count;
    if (listing->column.count > 0) {
        append_digits(job, text, (uint32_t)address, (Radix){16, 8, true});
        VECTOR_PUSH(job, text, ' ');
        bytes_append_text(job, text, bytes_text(&listing->column));
    }
    pad_to(listing, start + 9 + BYTES_COLUMN_WIDTH + 1);
    if (row->depth > 0)
        bytes_append_format(job, text, "%s<%u>", row->depth < 10 ? " " : "", row->depth);
    if (row->text.data) {
        pad_to(listing, start + 9 + BYTES_COLUMN_WIDTH + 6);
        bytes_append_text(job, text, row->text);
    }
    VECTOR_PUSH(job, text, '\n');
    row->text = (Text){0};
    listing->column.count = 0;
}

/* Starts a new line unless `width` more characters fit in the column. */
static void make_room(Listing *listing, Row *row, size_t width, int64_t *line_address,
                      int64_t address) {
    if (listing->column.count + width <= BYTES_COLUMN_WIDTH || listing->column.count == 0)
        return;
    VECTOR_PUSH(listing->as->job, &listing->column, '-');
    print_line(listing, row, *line_address);
    *line_address = address;
}

static int compare_offsets(const void *key, const void *relocation) {
    uint64_t a = *(const uint64_t *)key, b = ((const Relocation *)relocation)->offset;
    return a < b ? -1 : a > b;
}

/* A field left to the linker shows its addend: in [ ] if absolute, and in ( ) if relative. */
static void print_bytes(Listing *listing, Row *row, const Section *section, int64_t *line_address,
                        int64_t end) {
    Job *job = listing->as->job;
    for (uint64_t at = (uint64_t)*line_address, width; at < (uint64_t)end; at += width) {
        const Relocation *field =
            section->relocations.count == 0
                ? NULL
                : bsearch(&at, section->relocations.items, section->relocations.count,
                          sizeof *field, compare_offsets);
        bool is_relative =
            field && (field->kind == RELOCATE_RELATIVE || field->kind == RELOCATE_PLT);
        width = field ? field->width : 1;
        uint64_t value = !field ? section->bytes[at]
                                : (uint64_t)field->addend + (is_relative ? (uint64_t)end - at : 0);
        make_room(listing, row, field ? 2 * width + 2 : 2, line_address, (int64_t)at);
        if (field)
            VECTOR_PUSH(job, &listing->column, is_relative ? '(' : '[');
        for (size_t i = 0; i < width; i++)
            append_digits(job, &listing->column, value >> (8 * i) & 0xff, (Radix){16, 2, true});
        if (field)
            VECTOR_PUSH(job, &listing->column, is_relative ? ')' : ']');
    }
}

static void print_summary(Listing *listing, Row *row, const char *word, uint64_t count,
                          int64_t *line_address) {
    Text text = text_format(&listing->texts, row->is_decimal ? "<%s %llu>" : "<%s %llXh>", word,
                            (unsigned long long)count);
    make_room(listing, row, text.length, line_address, *line_address);
    bytes_append_text(listing->as->job, &listing->column, text);
}

static void print_row(Listing *listing, Row *row) {
    Assembler *as = listing->as;
    int64_t address = address_of(as, row->start);
    uint64_t size = row->has_statement ? (uint64_t)(address_of(as, row->end) - address) : 0;
    bool is_repeat =
        row->kind == LISTED_REPEAT && row->unit > 0 && size > row->unit && size % row->unit == 0;
    if (size > 0 && row->kind == LISTED_ROOM && size <= MOST_QUESTION_MARKS) {
        bytes_append(as->job, &listing->column, "????????????????", 2 * size);
    } else if (size > 0 && (row->kind == LISTED_ROOM || row->kind == LISTED_FILE)) {
        print_summary(listing, row, row->kind == LISTED_ROOM ? "res" : "bin", size, &address);
    } else if (size > 0) {
        const Section *section =
            &as->object->sections.items[label_at(as, row->start.base)->section];
        print_bytes(listing, row, section, &address,
                    address + (int64_t)(is_repeat ? row->unit : size));
        if (is_repeat)
            print_summary(listing, row, "rep", size / row->unit, &address);
    }
    print_line(listing, row, address);
}

static void print_messages(Listing *listing, const Row *row) {
    FOR_EACH (Message, message, &listing->as->unit->messages.held) {
        Place place = message->where.place;
        if (message->severity == ASM_NOTE || message->is_listed || place.line != row->place.line ||
            place.view != row->place.view)
            continue;
        message->is_listed = true;
        put_number(listing, sources_shown_line(&listing->as->unit->sources, place), 6);
        bytes_append_format(listing->as->job, &listing->text,
                            "          ******************       %s: %s\n",
                            message->severity == ASM_ERROR ? "error" : "warning", message->text);
    }
}

Span listing_text(Listing *listing, bool has_bytes) {
    FOR_EACH (Row, row, &listing->rows) {
        row->has_statement &= has_bytes;
        print_row(listing, row);
        print_messages(listing, row);
    }
    return bytes_span(&listing->text);
}
