/* Turns a file as it was saved into the text that a lexer reads: UTF-8, with lines that end in LF.
 */
#include "base/file.h"
#include "source/source.h"

enum { CTRL_Z = 0x1a };

/* DOS ends a file with Ctrl-Z, and an editor may add a line end after it. */
static size_t length_before_ctrl_z(Text text) {
    size_t end = text.length;
    while (end > 0 && text.length - end < 2 && strchr("\r\n", text.data[end - 1]))
        end--;
    if (end == 0 || text.data[end - 1] != CTRL_Z)
        return text.length;
    while (end > 0 && text.data[end - 1] == CTRL_Z)
        end--;
    return end;
}

/* Makes each CR LF and each lone CR one LF. */
static Text normalize_line_ends(Job *job, Text text) {
    size_t length = length_before_ctrl_z(text);
    if (length == text.length && !memchr(text.data, '\r', length))
        return text;
    char *start = job_allocate_zeroed(job, length + FILE_PADDING, 1);
    char *out = start;
    for (const char *in = text.data; in < text.data + length; in++) {
        if (*in != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    return (Text){start, (size_t)(out - start)};
}

bool decode_source(Job *job, Span bytes, Text *text) {
    *text = span_text(bytes);
    if (!decode_marked_text(job, text))
        return false;
    *text = normalize_line_ends(job, *text);
    return true;
}
