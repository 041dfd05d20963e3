/* Turns a file as it was saved into the text that a lexer reads: UTF-8, with lines that end in LF.
 */
#include "base/unicode.h"
#include "source/source.h"

/* Two bytes of UTF-16 become at most three of UTF-8. */
static bool convert_utf16(Job *job, Text *text, bool big_endian) {
    Text rest = text_from(*text, UTF16_UNIT_SIZE);
    char *start = job_allocate_zeroed(job, rest.length / UTF16_UNIT_SIZE + FILE_PADDING, 3);
    char *out = start;
    while (rest.length > 0) {
        uint32_t character;
        if (!take_utf16(&rest, big_endian, &character))
            return false;
        out = put_utf8(out, character);
    }
    *text = (Text){start, (size_t)(out - start)};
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
    bool is_big_endian = text_starts_with(*text, TEXT("\xfe\xff"));
    if (is_big_endian || text_starts_with(*text, TEXT("\xff\xfe"))) {
        if (!convert_utf16(job, text, is_big_endian))
            return false;
    } else if (text_starts_with(*text, TEXT("\xef\xbb\xbf"))) {
        *text = text_from(*text, 3);
    }
    *text = normalize_line_ends(job, *text);
    return true;
}
