/* The standard streams, by their file descriptors. */
#include "base/host/terminal.h"

#include "base/host/files.h"

#include <string.h>
#include <unistd.h>

/* What bytes mean to a terminal is for its user to choose. */
void terminal_prepare(FILE *stream) {
    (void)stream;
}

bool is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

void write_error_from_handler(const char *text) {
    ssize_t result = write(STDERR_FILENO, text, strlen(text));
    (void)result; /* there is nowhere left to report a failure */
}

bool standard_streams_are_joined(void) {
    FileStatus output, error;
    return handle_status(STDOUT_FILENO, &output) && handle_status(STDERR_FILENO, &error) &&
           file_id_equal(output.id, error.id);
}
