/* Standard output as a PC's text screen. The screen itself is in the PC's memory (screen.c), and
 * what happens to it is passed on to two views: a transcript in plain text (transcript.c), and a
 * picture on a terminal if there is one (ansi.c). */
#ifndef RUN_PC_SCREEN_H
#define RUN_PC_SCREEN_H

#include "run/pc/pc.h"

#include <stdio.h>

enum { PC_ROWS = 25, PC_MAX_COLUMNS = 80 };

/* An attribute has the background's colour in its high nibble and the text's in its low one. */
enum { PC_GREY_ON_BLACK = 0x07 };

typedef struct PcCell {
    uint8_t character, attribute;
} PcCell;

typedef struct PcPosition {
    unsigned row, column;
} PcPosition;

/* Both corners are inside it. */
typedef struct PcWindow {
    PcPosition top_left, bottom_right;
} PcWindow;

typedef struct PcTranscript {
    Bytes text;    /* of this step */
    PcPosition at; /* the cell that its next character would stand for */
    bool is_in_line;
} PcTranscript;

typedef struct PcAnsiView {
    bool is_on;
    Bytes unsent;
    PcPosition at;      /* the terminal's cursor */
    unsigned height;    /* the rows that the terminal has room for */
    unsigned used_rows; /* all below these are blank */
    uint8_t attribute;
} PcAnsiView;

enum { PC_ESCAPE = 0x1b };

typedef enum PcEscapeState { PC_OUTSIDE_ESCAPE, PC_AFTER_ESCAPE, PC_INSIDE_ESCAPE } PcEscapeState;

typedef struct PcScreen {
    uint32_t address;
    uint8_t mode;
    unsigned columns;
    PcPosition cursor;
    uint16_t cursor_shape;
    PcEscapeState escape;

    PcCell shown[PC_ROWS][PC_MAX_COLUMNS]; /* what the views have been told */
    unsigned first_written, end_written;   /* the cells that memory may now differ in */

    PcTranscript transcript;
    size_t transcript_sent;
    PcAnsiView ansi;
} PcScreen;

static inline bool pc_ends_escape_sequence(uint8_t byte) {
    return byte >= '@';
}

static inline bool pc_is_blank(uint8_t character) {
    return character == ' ' || character == '\0';
}

/* screen.c */

void pc_open_screen(Pc *pc);

/* Returns false if it is not a text mode. */
bool pc_set_video_mode(Pc *pc, uint8_t mode);

/* A position that is off the screen becomes the nearest that is on it. */
void pc_move_cursor(Pc *pc, PcPosition position);

/* As a teletype does: it obeys control characters, moves the cursor on, and scrolls. */
void pc_type(Pc *pc, uint8_t character);
void pc_type_in_colour(Pc *pc, PcCell cell);
void pc_type_bytes(Pc *pc, Span bytes);

/* Moves the window's text up by that many rows, or down if it is negative. */
void pc_scroll(Pc *pc, PcWindow window, int rows, uint8_t attribute);
void pc_clear_screen(Pc *pc, uint8_t attribute);

/* Draws the character that many times from the cursor on, which stays where it is. With no
 * attribute, the cells keep theirs. */
void pc_draw(Pc *pc, uint8_t character, const uint8_t *attribute, unsigned count);

/* To be called when memory at or above the screen's is written. */
void pc_note_screen_write(Pc *pc, uint32_t address);

/* Tells the views of those writes, which must come before any other use of the screen. */
void pc_show_screen_writes(Pc *pc);

/* These bring standard output up to date, or stop the program if they cannot. */
void pc_flush_screen(Pc *pc);
void pc_show_cursor(Pc *pc);
void pc_send(Pc *pc, FILE *stream, Span bytes);

/* Begins another step's transcript. */
void pc_forget_output(Pc *pc);

/* transcript.c */

/* The views hear of a cell before `shown` has it. */
void transcript_draw(Job *job, PcScreen *screen, PcPosition position, uint8_t character);
void transcript_type(Job *job, PcScreen *screen, uint8_t character);
void transcript_append(Job *job, PcTranscript *transcript, uint8_t byte);

/* ansi.c: all do nothing unless the view is on. */

void ansi_draw(Job *job, PcAnsiView *view, PcPosition position, PcCell cell);
void ansi_move(Job *job, PcAnsiView *view, PcPosition position);
void ansi_begin_line_after(Job *job, PcAnsiView *view, unsigned row);
void ansi_clear(Job *job, PcAnsiView *view);
void ansi_hide_cursor(const PcAnsiView *view, bool hides);
Span ansi_take_unsent(Job *job, PcAnsiView *view);
void ansi_pass_on(Job *job, PcAnsiView *view, uint8_t byte);

/* Turns it off. This allocates nothing, so it is safe at the end of a job. */
void ansi_finish(PcAnsiView *view);

#endif
