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

/* A message, and the line of a file that it goes under. */
typedef struct Remark {
    Place place;
    const Message *message; /* NULL once it is printed */
} Remark;

struct Listing {
    Assembler *as;
    VECTOR(Row) rows;
    Arena texts;
    uint32_t options; /* a bit for each letter */
    bool is_on, is_line_shown;
    const Output *output;   /* that the statement under way began in */
    Row statement;          /* where its bytes are, and how to show them */
    VECTOR(Remark) remarks; /* sorted */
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
    if (line->kind == LISTED_SOURCE)
        listing->is_line_shown = listing->is_on && !is_left_out;
    if (listing->is_on && !is_left_out)
        add_row(listing, line->text, line->place, line->depth);
}

void listing_begin_statement(Listing *listing, Tokens statement) {
    Assembler *as = listing->as;
    listing->output = as->output;
    listing->statement = (Row){.start = as->output ? end_of(as->output) : (Position){0}};
    if (!listing->is_line_shown || !has_option(listing, 'e'))
        return;
    Row last = VECTOR_LAST(&listing->rows);
    Text text = text_format(&as->unit->line_arena, " ;;; %s%s", statement.items->spaced ? " " : "",
                            unit_spell(as->unit, statement).data);
    add_row(listing, text, last.place, last.depth);
}

void listing_note(Assembler *as, ListedKind kind, uint64_t unit) {
    Row *statement = &as->listing->statement;
    if (statement->kind != LISTED_ROOM) {
        statement->kind = kind;
        statement->unit = unit;
    }
}

static bool is_same_position(Position a, Position b) {
    return a.base == b.base && a.anchor == b.anchor && a.offset == b.offset;
}

/* The statements of an unlisted macro share the row of its call, if their bytes follow on. */
static void attach_statement(Listing *listing, const Row *statement) {
    Row last = VECTOR_LAST(&listing->rows);
    if (last.has_statement && last.kind == LISTED_BYTES && statement->kind == LISTED_BYTES &&
        is_same_position(last.end, statement->start)) {
        VECTOR_LAST(&listing->rows).end = statement->end;
        return;
    }
    if (last.has_statement)
        add_row(listing, (Text){"", 0}, last.place, last.depth);
    Row *row = &VECTOR_LAST(&listing->rows);
    row->has_statement = true;
    row->start = statement->start;
    row->end = statement->end;
    row->kind = statement->kind;
    row->unit = statement->unit;
}

void listing_end_statement(Listing *listing) {
    const Output *output = listing->as->output;
    Row *statement = &listing->statement;
    if (!listing->is_on || listing->rows.count == 0 || !output)
        return;
    /* The first statement of a source may have opened the default section. */
    if (!listing->output)
        statement->start = (Position){.base = output->base};
    else if (output != listing->output)
        return;
    statement->end = end_of(output);
    statement->kind = output->keeps_bytes ? statement->kind : LISTED_ROOM;
    if (statement->end.base == statement->start.base &&
        !is_same_position(statement->start, statement->end))
        attach_statement(listing, statement);
}

/* A control character in a source or a message must not start a line, or drive a terminal. */
static void put_text(Listing *listing, Text text) {
    for (size_t i = 0; i < text.length; i++) {
        uint8_t c = (uint8_t)text.data[i];
        VECTOR_PUSH(listing->as->job, &listing->text, (c < ' ' && c != '\t') || c == 127 ? ' ' : c);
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
        put_text(listing, row->text);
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

static int compare_places(const void *left, const void *right) {
    Place a = *(const Place *)left, b = *(const Place *)right;
    return a.view != b.view ? (a.view > b.view) - (a.view < b.view)
                            : (a.line > b.line) - (a.line < b.line);
}

static int compare_remarks(const void *left, const void *right) {
    const Message *a = ((const Remark *)left)->message, *b = ((const Remark *)right)->message;
    int order = compare_places(left, right);
    return order ? order : (a > b) - (a < b);
}

/* A message from inside a macro goes under the outermost call. */
static void gather_remarks(Listing *listing) {
    const Unit *unit = listing->as->unit;
    const Site *sites = unit->sources.sites.items;
    FOR_EACH (Message, message, &unit->messages.held) {
        Remark remark = {message->where.place, message};
        for (SiteId site = message->where.site; site && sites[site].macro; site = sites[site].outer)
            remark.place = sites[site].place;
        if (message->severity != ASM_NOTE)
            VECTOR_PUSH(unit->job, &listing->remarks, remark);
    }
    if (listing->remarks.count > 0)
        qsort(listing->remarks.items, listing->remarks.count, sizeof(Remark), compare_remarks);
}

static void print_remark(Listing *listing, const Remark *remark) {
    Job *job = listing->as->job;
    const Message *message = remark->message;
    put_number(listing, sources_shown_line(&listing->as->unit->sources, remark->place), 6);
    bytes_append_format(job, &listing->text, "          ******************       %s: ",
                        message->severity == ASM_ERROR ? "error" : "warning");
    put_text(listing, text_of(message->text));
    VECTOR_PUSH(job, &listing->text, '\n');
}

static void print_remarks(Listing *listing, Place place) {
    Remark *all = listing->remarks.items;
    size_t count = listing->remarks.count;
    Remark *remark = count ? bsearch(&place, all, count, sizeof *all, compare_places) : NULL;
    if (!remark || !remark->message)
        return;
    while (remark > all && compare_places(&place, remark - 1) == 0)
        remark--;
    for (; remark < all + count && compare_places(&place, remark) == 0; remark++) {
        print_remark(listing, remark);
        remark->message = NULL;
    }
}

Span listing_text(Listing *listing, bool has_bytes) {
    gather_remarks(listing);
    FOR_EACH (Row, row, &listing->rows) {
        row->has_statement &= has_bytes;
        print_row(listing, row);
        print_remarks(listing, row->place);
    }
    return bytes_span(&listing->text);
}
