/* The screen as a stream of text, for a file, a pipe or a trace.
 *
 * What a program types comes out byte for byte, as when DOS redirects it. A stream cannot go back,
 * so text that is put anywhere but further along the same row begins a new line, after whatever
 * the screen has to its left. */
#include "run/pc/screen.h"

void transcript_append(Job *job, PcTranscript *transcript, uint8_t byte) {
    VECTOR_PUSH(job, &transcript->text, byte);
    transcript->is_in_line = byte != '\n';
}

static void reach(Job *job, PcScreen *screen, PcPosition position) {
    PcTranscript *transcript = &screen->transcript;
    if (position.row != transcript->at.row || position.column < transcript->at.column) {
        if (transcript->is_in_line) {
            transcript_append(job, transcript, '\r');
            transcript_append(job, transcript, '\n');
        }
        transcript->at = (PcPosition){position.row, 0};
    }
    for (; transcript->at.column < position.column; transcript->at.column++) {
        uint8_t character = screen->shown[position.row][transcript->at.column].character;
        transcript_append(job, transcript, pc_is_blank(character) ? ' ' : character);
    }
}

/* Blanks are left out, or clearing the screen would print 2000 of them. */
void transcript_draw(Job *job, PcScreen *screen, PcPosition position, uint8_t character) {
    bool is_new = character != screen->shown[position.row][position.column].character;
    if (!is_new || pc_is_blank(character))
        return;
    reach(job, screen, position);
    transcript_append(job, &screen->transcript, character);
    screen->transcript.at.column++;
}

void transcript_type(Job *job, PcScreen *screen, uint8_t character) {
    PcPosition cursor = screen->cursor;
    PcPosition at = screen->transcript.at;
    /* Programs draw a character to give it a colour, and then type it to move the cursor on. */
    bool follows_cursor = at.row == cursor.row && at.column == cursor.column + 1;
    if (follows_cursor && screen->shown[cursor.row][cursor.column].character == character)
        return;
    reach(job, screen, cursor);
    transcript_append(job, &screen->transcript, character);
}
