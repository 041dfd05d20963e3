/* Turns a file as it was saved into the text that a lexer reads: UTF-8, with lines that end in LF.
 */
#include "base/host/encoding.h"
#include "source/source.h"

/* Two bytes of UTF-16 become at most three of UTF-8. */
static bool convert_utf16(Job *job, Text *text) {
    size_t length = text->length / 2 * 3;
    char *converted = job_allocate_zeroed(job, length + FILE_PADDING, 1);
    if (!utf16_to_utf8(*text, converted, &length))
        return false;
    *text = (Text){converted, length};
    return true;
}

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
    if (text_starts_with(*text, TEXT("\xff\xfe")) || text_starts_with(*text, TEXT("\xfe\xff"))) {
        if (!convert_utf16(job, text))
            return false;
    } else if (text_starts_with(*text, TEXT("\xef\xbb\xbf"))) {
        *text = text_from(*text, 3);
    }
    *text = normalize_line_ends(job, *text);
    return true;
}
