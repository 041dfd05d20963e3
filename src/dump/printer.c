#include "dump/printer.h"

enum { PIECE_SIZE = 64 << 10 };

void print_escape(Printer *printer, Colour colour) {
    static const char *const escapes[] = {[COLOUR_NONE] = "\033[0m",
                                          [COLOUR_FAINT] = "\033[2m",
                                          [COLOUR_HEADING] = "\033[1m",
                                          [COLOUR_NAME] = "\033[1;33m"};
    bytes_append_text(printer->job, &printer->text, text_of(escapes[colour]));
}

void print_text(Printer *printer, Colour colour, Text text) {
    if (colour != COLOUR_NONE)
        printer_set_colour(printer, colour);
    bytes_append_text(printer->job, &printer->text, text);
    if (colour != COLOUR_NONE)
        printer_set_colour(printer, COLOUR_NONE);
}

void print_format(Printer *printer, Colour colour, const char *format, ...) {
    Arena *arena = &printer->job->arena;
    ArenaMark mark = arena->top;
    va_list arguments;
    va_start(arguments, format);
    Text text = text_format_list(arena, format, arguments);
    va_end(arguments);
    print_text(printer, colour, text);
    arena_release(arena, mark);
}

void print_line_end(Printer *printer) {
    VECTOR_PUSH(printer->job, &printer->text, '\n');
    if (printer->text.count >= PIECE_SIZE)
        printer_flush(printer);
}

void printer_flush(Printer *printer) {
    if (!printer->output.write)
        return;
    Text text = bytes_text(&printer->text);
    if (text.length > 0 && !printer->output.write(printer->output.user, text.data, text.length))
        job_abandon(printer->job, ASM_FAILED);
    printer->text.count = 0;
}
