/* The screen on a terminal, by ANSI escape sequences.
 *
 * Row 0 is the line where the program began, and the cursor moves up and down from where it is.
 * So a program that only prints lines sends no sequences, and what was above it stays there. */
#include "base/host/console.h"
#include "base/unicode.h"
#include "run/pc/code_page.h"
#include "run/pc/screen.h"

#define CSI "\033["

/* The PC's three bits are red, green and blue, from the top. ANSI has them the other way round. */
static unsigned ansi_colour(unsigned colour) {
    static const uint8_t colours[] = {0, 4, 2, 6, 1, 5, 3, 7};
    return colours[colour % COUNT_OF(colours)];
}

/* Grey on black is left to the terminal's own colours. */
static void use_attribute(Job *job, PcAnsiView *view, uint8_t attribute) {
    enum { BRIGHT = 0x08, TEXT_COLOURS = 30, BRIGHT_TEXT_COLOURS = 90, BACKGROUNDS = 40 };
    if (attribute == view->attribute)
        return;
    view->attribute = attribute;
    if (attribute == PC_GREY_ON_BLACK) {
        bytes_append_text(job, &view->unsent, TEXT(CSI "0m"));
        return;
    }
    unsigned text = attribute & BRIGHT ? BRIGHT_TEXT_COLOURS : TEXT_COLOURS;
    bytes_append_format(job, &view->unsent, CSI "%u;%um", text + ansi_colour(attribute),
                        BACKGROUNDS + ansi_colour(attribute >> 4));
}

/* If this scrolls the terminal, the new line takes the colours in use. */
static void feed_line(Job *job, PcAnsiView *view) {
    use_attribute(job, view, PC_GREY_ON_BLACK);
    bytes_append_text(job, &view->unsent, view->at.column == 0 ? TEXT("\n") : TEXT("\r\n"));
    view->at.column = 0;
}

void ansi_move(Job *job, PcAnsiView *view, PcPosition position) {
    if (!view->is_on)
        return;
    unsigned from = MIN(view->at.row, view->height - 1);
    unsigned to = MIN(position.row, view->height - 1);
    if (to < from)
        bytes_append_format(job, &view->unsent, CSI "%uA", from - to);
    /* Unlike the sequence for going down, a line feed makes room at the bottom. */
    for (unsigned row = from; row < to; row++)
        feed_line(job, view);
    if (position.column != view->at.column && position.column == 0)
        bytes_append_text(job, &view->unsent, TEXT("\r"));
    else if (position.column != view->at.column)
        bytes_append_format(job, &view->unsent, CSI "%uG", position.column + 1);
    view->at = position;
}

void ansi_draw(Job *job, PcAnsiView *view, PcPosition position, PcCell cell) {
    if (!view->is_on)
        return;
    ansi_move(job, view, position);
    use_attribute(job, view, cell.attribute);
    char utf8[6];
    char *end = put_utf8(utf8, pc_character_to_unicode(cell.character));
    bytes_append(job, &view->unsent, utf8, (size_t)(end - utf8));
    view->at.column++;
    view->used_rows = MAX(view->used_rows, position.row + 1);
}

/* After the last row, the whole screen slides a line down the terminal. */
void ansi_begin_line_after(Job *job, PcAnsiView *view, unsigned row) {
    if (!view->is_on)
        return;
    ansi_move(job, view, (PcPosition){row, view->at.row == row ? view->at.column : 0});
    feed_line(job, view);
    if (row + 1 < PC_ROWS)
        view->at.row++;
    else if (view->used_rows > 0)
        view->used_rows--;
}

void ansi_clear(Job *job, PcAnsiView *view) {
    if (!view->is_on)
        return;
    use_attribute(job, view, PC_GREY_ON_BLACK);
    bytes_append_text(job, &view->unsent, TEXT(CSI "H" CSI "2J"));
    view->at = (PcPosition){0, 0};
    view->used_rows = 0;
}

void ansi_hide_cursor(const PcAnsiView *view, bool hides) {
    if (view->is_on)
        console_hide_cursor(hides);
}

/* The colours are put back each time, since a message or a shell's prompt may come next. */
Span ansi_take_unsent(Job *job, PcAnsiView *view) {
    use_attribute(job, view, PC_GREY_ON_BLACK);
    Span unsent = bytes_span(&view->unsent);
    view->unsent.count = 0;
    return unsent;
}

void ansi_pass_on(Job *job, PcAnsiView *view, uint8_t byte) {
    if (view->is_on)
        VECTOR_PUSH(job, &view->unsent, byte);
}

static void send_now(Text text) {
    console_write(stdout, text_span(text)); /* it is too late to report a failure */
}

/* Puts the cursor on a line of its own, below all that was drawn. */
void ansi_finish(PcAnsiView *view) {
    if (!view->is_on)
        return;
    view->is_on = false;
    if (view->at.column != 0)
        send_now(TEXT("\r"));
    for (unsigned row = view->at.row; row < view->used_rows; row++)
        send_now(TEXT("\n"));
}
