/* A text screen is memory: a character and an attribute for each cell, row by row. The BIOS writes
 * there, and so may the program. `shown` is a copy, by which to tell what the program changed. */
#include "base/host/console.h"
#include "base/host/terminal.h"
#include "run/pc/state.h"

#include <errno.h>

enum { COLOUR_MEMORY = 0xb8000, MONOCHROME_MEMORY = 0xb0000, TAB_WIDTH = 8 };

static const PcCell blank = {' ', PC_GREY_ON_BLACK};

static uint32_t cell_address(const Pc *pc, PcPosition position) {
    unsigned index = position.row * pc->screen.columns + position.column;
    return pc->screen.address + index * (uint32_t)sizeof(PcCell);
}

static PcCell cell_at(const Pc *pc, PcPosition position) {
    const uint8_t *bytes = pc->memory + cell_address(pc, position);
    return (PcCell){bytes[0], bytes[1]};
}

/* Without telling the views. */
static void store_cell(Pc *pc, PcPosition position, PcCell cell) {
    uint8_t *bytes = pc->memory + cell_address(pc, position);
    bytes[0] = cell.character;
    bytes[1] = cell.attribute;
    pc->screen.shown[position.row][position.column] = cell;
}

static void store_and_draw_cell(Pc *pc, PcPosition position, PcCell cell) {
    PcCell shown = pc->screen.shown[position.row][position.column];
    if (cell.character != shown.character || cell.attribute != shown.attribute)
        ansi_draw(pc->job, &pc->screen.ansi, position, cell);
    store_cell(pc, position, cell);
}

static void blank_from_row(Pc *pc, unsigned first) {
    for (unsigned row = first; row < PC_ROWS; row++) {
        for (unsigned column = 0; column < pc->screen.columns; column++)
            store_cell(pc, (PcPosition){row, column}, blank);
    }
}

static bool select_mode(PcScreen *screen, uint8_t mode) {
    static const struct {
        uint8_t mode, columns;
        uint32_t address;
    } modes[] = {
        {0, 40, COLOUR_MEMORY}, {1, 40, COLOUR_MEMORY},     {2, 80, COLOUR_MEMORY},
        {3, 80, COLOUR_MEMORY}, {7, 80, MONOCHROME_MEMORY},
    };
    enum { UNDERLINE_CURSOR = 0x0607 };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (modes[i].mode == mode) {
            screen->mode = mode;
            screen->columns = modes[i].columns;
            screen->address = modes[i].address;
            screen->cursor = (PcPosition){0, 0};
            screen->cursor_shape = UNDERLINE_CURSOR;
            return true;
        }
    }
    return false;
}

void pc_open_screen(Pc *pc) {
    enum { USUAL_MODE = 3 };
    PcAnsiView *ansi = &pc->screen.ansi;
    ansi->is_on = is_terminal(stdout);
    ansi->attribute = PC_GREY_ON_BLACK;
    unsigned height = console_height();
    ansi->height = height == 0 ? PC_ROWS : height;
    select_mode(&pc->screen, USUAL_MODE);
    blank_from_row(pc, 0);
}

bool pc_set_video_mode(Pc *pc, uint8_t mode) {
    if (!select_mode(&pc->screen, mode))
        return false;
    ansi_hide_cursor(&pc->screen.ansi, false);
    pc_clear_screen(pc, PC_GREY_ON_BLACK);
    return true;
}

static PcPosition on_screen(const PcScreen *screen, PcPosition position) {
    return (PcPosition){MIN(position.row, PC_ROWS - 1), MIN(position.column, screen->columns - 1)};
}

void pc_move_cursor(Pc *pc, PcPosition position) {
    pc->screen.cursor = on_screen(&pc->screen, position);
}

/* Scrolling */

void pc_scroll(Pc *pc, PcWindow window, int rows, uint8_t attribute) {
    PcPosition first = window.top_left;
    PcPosition last = on_screen(&pc->screen, window.bottom_right);
    /* Each row is read before it is written over. */
    for (unsigned done = 0; first.row + done <= last.row; done++) {
        unsigned row = rows > 0 ? first.row + done : last.row - done;
        unsigned source = row + (unsigned)rows;
        bool has_source = source >= first.row && source <= last.row;
        for (unsigned column = first.column; column <= last.column; column++) {
            PcCell cell = {' ', attribute};
            if (has_source)
                cell = cell_at(pc, (PcPosition){source, column});
            store_and_draw_cell(pc, (PcPosition){row, column}, cell);
        }
    }
}

void pc_clear_screen(Pc *pc, uint8_t attribute) {
    ansi_clear(pc->job, &pc->screen.ansi);
    blank_from_row(pc, 0);
    pc_scroll(pc, (PcWindow){{0, 0}, {PC_ROWS, PC_MAX_COLUMNS}}, PC_ROWS, attribute);
}

/* A terminal scrolls by itself, so nothing is drawn. */
static void drop_top_row(Pc *pc) {
    PcScreen *screen = &pc->screen;
    uint8_t *memory = pc->memory + screen->address;
    size_t row_size = screen->columns * sizeof(PcCell);
    memmove(memory, memory + row_size, (PC_ROWS - 1) * row_size);
    memmove(screen->shown, screen->shown + 1, (PC_ROWS - 1) * sizeof screen->shown[0]);
    blank_from_row(pc, PC_ROWS - 1);
}

/* The teletype */

static void begin_line(Pc *pc) {
    PcScreen *screen = &pc->screen;
    ansi_begin_line_after(pc->job, &screen->ansi, screen->cursor.row);
    if (screen->cursor.row == PC_ROWS - 1)
        drop_top_row(pc);
    pc_move_cursor(pc, (PcPosition){screen->cursor.row + 1, 0});
}

static void advance_cursor(Pc *pc, unsigned columns) {
    pc->screen.cursor.column += columns;
    if (pc->screen.cursor.column >= pc->screen.columns)
        begin_line(pc);
}

/* Sequences that are meant for DOS's ANSI.SYS go to the terminal, and take no room on the screen.
 */
static bool follow_escape_sequence(PcScreen *screen, uint8_t byte) {
    if (byte == PC_ESCAPE) {
        screen->escape = PC_AFTER_ESCAPE;
        return true;
    }
    if (screen->escape == PC_AFTER_ESCAPE && byte == '[') {
        screen->escape = PC_INSIDE_ESCAPE;
        return true;
    }
    bool is_inside = screen->escape == PC_INSIDE_ESCAPE && byte >= ' ';
    if (!is_inside || pc_ends_escape_sequence(byte))
        screen->escape = PC_OUTSIDE_ESCAPE;
    return is_inside;
}

/* Returns false if it is a character to show. */
static bool obey_control(Pc *pc, uint8_t byte) {
    PcScreen *screen = &pc->screen;
    unsigned column = screen->cursor.column;
    if (follow_escape_sequence(screen, byte)) {
        /* The escape is held back until it is known to begin a sequence. */
        if (screen->escape == PC_INSIDE_ESCAPE && byte == '[')
            ansi_pass_on(pc->job, &screen->ansi, PC_ESCAPE);
        if (byte != PC_ESCAPE)
            ansi_pass_on(pc->job, &screen->ansi, byte);
    } else if (byte == '\a') {
        ansi_pass_on(pc->job, &screen->ansi, byte);
    } else if (byte == '\n') {
        begin_line(pc);
    } else if (byte == '\r') {
        screen->cursor.column = 0;
    } else if (byte == '\b') {
        screen->cursor.column = column > 0 ? column - 1 : 0;
    } else if (byte == '\t') {
        advance_cursor(pc, TAB_WIDTH - column % TAB_WIDTH);
    } else {
        return false;
    }
    return true;
}

void pc_type_in_colour(Pc *pc, PcCell cell) {
    PcScreen *screen = &pc->screen;
    if (obey_control(pc, cell.character)) {
        transcript_append(pc->job, &screen->transcript, cell.character);
    } else {
        transcript_type(pc->job, screen, cell.character);
        ansi_draw(pc->job, &screen->ansi, screen->cursor, cell);
        store_cell(pc, screen->cursor, cell);
        advance_cursor(pc, 1);
    }
    screen->transcript.at = screen->cursor;
}

void pc_type(Pc *pc, uint8_t character) {
    pc_type_in_colour(pc, (PcCell){character, cell_at(pc, pc->screen.cursor).attribute});
}

void pc_type_bytes(Pc *pc, Span bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        pc_type(pc, bytes.data[i]);
}

/* Writing straight to cells */

static PcPosition position_of(const PcScreen *screen, unsigned index) {
    return (PcPosition){index / screen->columns, index % screen->columns};
}

static void draw_cell(Pc *pc, PcPosition position, PcCell cell) {
    transcript_draw(pc->job, &pc->screen, position, cell.character);
    store_and_draw_cell(pc, position, cell);
}

void pc_draw(Pc *pc, uint8_t character, const uint8_t *attribute, unsigned count) {
    PcScreen *screen = &pc->screen;
    unsigned first = screen->cursor.row * screen->columns + screen->cursor.column;
    unsigned end = MIN(first + count, PC_ROWS * screen->columns);
    for (unsigned index = first; index < end; index++) {
        PcPosition position = position_of(screen, index);
        PcCell cell = {character, attribute ? *attribute : cell_at(pc, position).attribute};
        draw_cell(pc, position, cell);
    }
}

void pc_note_screen_write(Pc *pc, uint32_t address) {
    PcScreen *screen = &pc->screen;
    unsigned index = (address - screen->address) / sizeof(PcCell);
    if (index >= PC_ROWS * screen->columns)
        return;
    bool is_first = screen->first_written == screen->end_written;
    screen->first_written = is_first ? index : MIN(screen->first_written, index);
    screen->end_written = is_first ? index + 1 : MAX(screen->end_written, index + 1);
    pc->is_eventful = true;
}

void pc_show_screen_writes(Pc *pc) {
    PcScreen *screen = &pc->screen;
    for (; screen->first_written < screen->end_written; screen->first_written++) {
        PcPosition position = position_of(screen, screen->first_written);
        draw_cell(pc, position, cell_at(pc, position));
    }
}

/* Standard output */

void pc_send(Pc *pc, FILE *stream, Span bytes) {
    if (console_write(stream, bytes))
        return;
    if (errno == EINTR)
        pc_stop(pc, PC_INTERRUPTED);
    else
        pc_stop_because(pc, PC_REFUSED, "cannot write the program's output: %s", strerror(errno));
}

void pc_flush_screen(Pc *pc) {
    PcScreen *screen = &pc->screen;
    pc_show_screen_writes(pc);
    pc->step.output = bytes_text(&screen->transcript.text);
    if (screen->ansi.is_on)
        pc_send(pc, stdout, ansi_take_unsent(pc->job, &screen->ansi));
    else
        pc_send(pc, stdout, text_span(text_from(pc->step.output, screen->transcript_sent)));
    screen->transcript_sent = pc->step.output.length;
}

void pc_show_cursor(Pc *pc) {
    ansi_move(pc->job, &pc->screen.ansi, pc->screen.cursor);
    pc_flush_screen(pc);
}

void pc_forget_output(Pc *pc) {
    pc->screen.transcript.text.count = 0;
    pc->screen.transcript_sent = 0;
}
