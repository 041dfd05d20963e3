/* Reads the files and puts them in order: the headers, the sources, and last the folders of
 * base/host, so that no macro of a system's headers can touch the rest. */
#include "base/diagnostic.h"
#include "base/file.h"
#include "base/sort.h"
#include "one_file/generator/amalgam.h"

#include <errno.h>

/* The text has no carriage returns, which a checkout on Windows may have added, and ends in a NUL.
 */
Text read_c_text(Job *job, const char *path) {
    File file;
    if (!file_read(job, path, &file))
        report_fatal(job, NULL, "cannot read '%s': %s", path, strerror(errno));
    char *text = ARENA_ARRAY(&job->arena, char, file.contents.size + 1);
    size_t length = 0;
    for (size_t i = 0; i < file.contents.size; i++)
        if (file.contents.data[i] != '\r')
            text[length++] = (char)file.contents.data[i];
    return (Text){text, length};
}

/* Takes from `text` what comes before the separator, and any run of separators after that. */
static Text take_field(Text *text, char separator) {
    Text field = text_before(*text, separator);
    *text = text_from(*text, field.length);
    while (text->length > 0 && text->data[0] == separator)
        *text = text_from(*text, 1);
    return field;
}

/* `systems` is the text of base/host/systems.txt. */
static Text condition_of(Job *job, Text name, Text systems) {
    while (systems.length > 0) {
        Text line = take_field(&systems, '\n');
        Text folder = take_field(&line, ' ');
        if (text_starts_with(name, text_format(&job->arena, "base/host/%.*s/", TEXT_ARGS(folder))))
            return line;
    }
    return TEXT("");
}

static int compare_c_files(const void *a, const void *b) {
    return text_compare((*(CFile *const *)a)->name, (*(CFile *const *)b)->name);
}

static CFiles read_listed_files(Amalgam *amalgam, Text list, Text systems) {
    Job *job = amalgam->job;
    CFiles files = {0};
    while (list.length > 0) {
        Text path = take_field(&list, '\n');
        CFile *file = ARENA_NEW(&job->arena, CFile);
        file->name = take_field(&path, ' ');
        file->text = read_c_text(job, text_copy(&job->arena, path).data);
        file->condition = condition_of(job, file->name, systems);
        cut_into_c_tokens(amalgam, file);
        VECTOR_PUSH(job, &files, file);
    }
    VECTOR_SORT(job, &files, compare_c_files);
    return files;
}

bool includes_our_file(const CTokens *directive) {
    return c_directive_is(directive, "include") && directive->items[2].text.data[0] == '"';
}

/* Looks in the includer's folder, and then in each above it. */
static CFile *find_included(Job *job, const CFiles *files, const CFile *includer, Text spelling) {
    for (size_t length = includer->name.length; length-- > 0;) {
        if (length > 0 && includer->name.data[length - 1] != '/')
            continue;
        Text parts[] = {{includer->name.data, length}, spelling};
        Text name = text_join(&job->arena, parts, COUNT_OF(parts));
        FOR_EACH (CFile *, file, files)
            if (text_equal((*file)->name, name))
                return *file;
    }
    report_fatal(job, NULL, "%.*s includes %.*s, which is not among the files",
                 TEXT_ARGS(includer->name), TEXT_ARGS(spelling));
}

static void add_header(Job *job, CFile *file, CFile *header) {
    FOR_EACH (CFile *, known, &file->headers)
        if (*known == header)
            return;
    VECTOR_PUSH(job, &file->headers, header);
}

/* Puts the file next, after any that it includes and that have no place yet. */
static void place_c_file(Amalgam *amalgam, const CFiles *files, CFile *file) {
    if (file->is_placed)
        return;
    file->is_placed = true;
    Job *job = amalgam->job;
    FOR_EACH (const CTokens, directive, &file->directives) {
        if (!includes_our_file(directive))
            continue;
        CFile *header = find_included(job, files, file, c_string_contents(&directive->items[2]));
        place_c_file(amalgam, files, header);
        FOR_EACH (CFile *, inner, &header->headers)
            add_header(job, file, *inner);
        add_header(job, file, header);
    }
    VECTOR_PUSH(job, &amalgam->files, file);
}

void read_c_files(Amalgam *amalgam, const char *list_path, const char *systems_path) {
    Text list = read_c_text(amalgam->job, list_path);
    CFiles files = read_listed_files(amalgam, list, read_c_text(amalgam->job, systems_path));
    FOR_EACH (CFile *, file, &files)
        if (!is_for_some_hosts(*file) && !is_c_source(*file))
            place_c_file(amalgam, &files, *file);
    FOR_EACH (CFile *, file, &files)
        if (!is_for_some_hosts(*file))
            place_c_file(amalgam, &files, *file);
    FOR_EACH (CFile *, file, &files)
        place_c_file(amalgam, &files, *file);
}
