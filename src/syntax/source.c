#include "syntax/source.h"

#include <iconv.h>

static bool convert_utf16(Job *job, Text *text) {
    size_t room = text->length / 2 * 3;
    char *start = job_allocate_zeroed(job, room + FILE_PADDING, 1);
    char *in = (char *)text->data, *out = start;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    bool converted = iconv(converter, &in, &text->length, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *text = (Text){start, (size_t)(out - start)};
    return converted;
}

/* Makes each CR LF and each lone CR one LF, and drops the Ctrl-Z that ends a DOS file. */
static Text normalize_line_ends(Job *job, Text text) {
    const char *mark = text.length > 0 ? memrchr(text.data + text.length - MIN(text.length, 3),
                                                 '\032', MIN(text.length, 3))
                                       : NULL;
    if (mark && strspn(mark, "\032\r\n") < (size_t)(text.data + text.length - mark))
        mark = NULL;
    if (!mark && !memchr(text.data, '\r', text.length))
        return text;
    char *start = job_allocate_zeroed(job, text.length + FILE_PADDING, 1);
    char *out = start;
    for (const char *in = text.data; in < (mark ? mark : text.data + text.length); in++)
        if (*in != '\r' || in[1] != '\n')
            *out++ = (char)(*in == '\r' ? '\n' : *in);
    while (mark && out > start && out[-1] == '\032')
        *--out = '\0';
    return (Text){start, (size_t)(out - start)};
}

bool decode_source(Job *job, Span bytes, Text *text) {
    *text = (Text){(const char *)bytes.data, bytes.size};
    if (text_starts_with(*text, TEXT("\xff\xfe")) || text_starts_with(*text, TEXT("\xfe\xff"))) {
        if (!convert_utf16(job, text))
            return false;
    } else if (text_starts_with(*text, TEXT("\xef\xbb\xbf"))) {
        *text = text_from(*text, 3);
    }
    *text = normalize_line_ends(job, *text);
    return true;
}

ViewId sources_add(Sources *sources, Text name, Text text, bool is_built_in) {
    VECTOR_PUSH(sources->job, &sources->files, (SourceFile){.text = text});
    return sources_add_view(sources,
                            (View){name, (uint32_t)sources->files.count - 1, 1, 1, 1, is_built_in});
}

ViewId sources_add_view(Sources *sources, View view) {
    VECTOR_PUSH(sources->job, &sources->views, view);
    return (ViewId)sources->views.count - 1;
}

SiteId sources_add_site(Sources *sources, Site site) {
    VECTOR_EXTEND_TO(sources->job, &sources->sites, 1);
    VECTOR_PUSH(sources->job, &sources->sites, site);
    return (SiteId)sources->sites.count - 1;
}

static size_t line_length(Text text, size_t start) {
    const char *end = memchr(text.data + start, '\n', text.length - start);
    return end ? (size_t)(end - text.data) - start : text.length - start;
}

Text sources_line_text(Sources *sources, Place place) {
    SourceFile *file = &sources->files.items[sources_view(sources, place)->file];
    if (file->line_starts.count == 0)
        for (size_t at = 0; at <= file->text.length; at += line_length(file->text, at) + 1)
            VECTOR_PUSH(sources->job, &file->line_starts, at);
    if (place.line == 0 || place.line > file->line_starts.count)
        return TEXT("");
    size_t start = file->line_starts.items[place.line - 1];
    return (Text){file->text.data + start, line_length(file->text, start)};
}
