/* Writes CodeView 8, from which a Windows linker makes a PDB.
 *
 * The section .debug$S is a list of subsections: the names of files, a table of files that points
 * into those, records for the symbols, and a table of lines for each function. */
#include "object/builder.h"
#include "object/debug.h"

enum { CV_SIGNATURE_C13 = 4 };
enum { DEBUG_S_SYMBOLS = 0xf1, DEBUG_S_LINES, DEBUG_S_STRINGTABLE, DEBUG_S_FILECHKSMS };
enum { S_END = 0x6, S_OBJNAME = 0x1101, S_LPROC32 = 0x110f, S_GPROC32, S_COMPILE3 = 0x113c };
enum { CV_CFL_MASM = 3, CV_CFL_PENTIUMIII = 7, CV_CFL_X64 = 0xd0 };
enum { FILE_ENTRY_SIZE = 8, LAST_LINE = 0xffffff, LONGEST_NAME = 0xfe00 };

#define IS_STATEMENT 0x80000000U
#define INITIALIZED_DISCARDABLE_READABLE 0x42000040U

typedef struct Writer {
    Builder out;
    const DebugRequest *request;
    DebugFiles files;
    Text folder;
} Writer;

static size_t open_subsection(Builder *out, unsigned kind) {
    builder_put(out, kind, 4);
    return builder_open_length(out, 4);
}

static void close_subsection(Builder *out, size_t length) {
    builder_close_length(out, length, 4);
    bytes_pad_to_multiple(out->job, &out->bytes, 4);
}

static void put_address(Builder *out, SectionId section, uint64_t offset) {
    builder_put_reference(out, RELOCATE_SECTION_RELATIVE, 4, section, offset);
    builder_put_reference(out, RELOCATE_SECTION_INDEX, 2, section, 0);
}

/* There is no record for the current folder, so paths are whole. */
static Text whole_path(const Writer *writer, Text path) {
    Job *job = writer->out.job;
    if (!text_starts_with(path, TEXT("/")))
        path = text_format(&job->arena, "%.*s/%.*s", TEXT_ARGS(writer->folder), TEXT_ARGS(path));
    return debug_mapped_path(job, writer->request, path);
}

static void put_files(Writer *writer) {
    Builder *out = &writer->out;
    Bytes names = {0};
    bytes_append_zeros(out->job, &names, 1);
    size_t length = open_subsection(out, DEBUG_S_FILECHKSMS);
    for (Atom file = 1; file < writer->files.names.entries.count; file++) {
        builder_put(out, names.count, FILE_ENTRY_SIZE); /* and a checksum of no bytes */
        bytes_append_text(out->job, &names,
                          whole_path(writer, atom_text(&writer->files.names, file)));
        bytes_append_zeros(out->job, &names, 1);
    }
    close_subsection(out, length);
    length = open_subsection(out, DEBUG_S_STRINGTABLE);
    bytes_append_text(out->job, &out->bytes, bytes_text(&names));
    close_subsection(out, length);
}

/* Symbols */

static size_t open_record(Builder *out, unsigned kind) {
    size_t length = builder_open_length(out, 2);
    builder_put(out, kind, 2);
    return length;
}

static void close_record_with_name(Builder *out, size_t length, Text name) {
    builder_put_string(out, (Text){name.data, MIN(name.length, LONGEST_NAME)});
    builder_close_length(out, length, 2);
}

static void put_producer(Writer *writer) {
    Builder *out = &writer->out;
    size_t length = open_record(out, S_OBJNAME);
    builder_put(out, 0, 4); /* a signature */
    close_record_with_name(out, length, whole_path(writer, text_of(out->object->path)));
    length = open_record(out, S_COMPILE3);
    builder_put(out, CV_CFL_MASM, 4);
    builder_put(out, out->object->format == ASM_FORMAT_WIN64 ? CV_CFL_X64 : CV_CFL_PENTIUMIII, 2);
    bytes_append_zeros(out->job, &out->bytes, 16); /* two versions */
    close_record_with_name(out, length, DEBUG_PRODUCER);
}

static void put_function(Builder *out, const FunctionRange *function) {
    size_t length = open_record(out, function->is_exported ? S_GPROC32 : S_LPROC32);
    bytes_append_zeros(out->job, &out->bytes, 12); /* links to other records, for the linker */
    builder_put(out, function->end - function->start, 4);
    builder_put(out, 0, 4); /* where to stop on entry */
    builder_put(out, function->end - function->start, 4);
    builder_put(out, 0, 4); /* no type */
    put_address(out, function->section, function->start);
    builder_put(out, 0, 1); /* flags */
    close_record_with_name(out, length, function->name);
    builder_close_length(out, open_record(out, S_END), 2);
}

static void put_symbols(Writer *writer) {
    size_t length = open_subsection(&writer->out, DEBUG_S_SYMBOLS);
    put_producer(writer);
    FOR_EACH (const FunctionRange, function, &writer->request->functions)
        put_function(&writer->out, function);
    close_subsection(&writer->out, length);
}

/* Lines */

static bool is_in(const Object *object, const SourceLine *line, const FunctionRange *range) {
    return line <= &VECTOR_LAST(&object->lines) && line->section == range->section &&
           line->offset < range->end;
}

/* Covers the lines that come from one file, and returns the next. */
static const SourceLine *put_block(Writer *writer, const FunctionRange *range,
                                   const SourceLine *line) {
    Builder *out = &writer->out;
    const char *file = line->file;
    size_t start = out->bytes.count;
    uint32_t count = 0;
    builder_put(out, (debug_file_number(&writer->files, file) - 1) * FILE_ENTRY_SIZE, 4);
    builder_put(out, 0, 8); /* the count and the size */
    for (uint32_t last = 0; is_in(out->object, line, range) && line->file == file; line++) {
        if (!debug_shows_line(out->object, line) || (count > 0 && line->line == last))
            continue;
        last = line->line;
        builder_put(out, line->offset - range->start, 4);
        builder_put(out, IS_STATEMENT | MIN(last, LAST_LINE), 4);
        count++;
    }
    store_le(out->bytes.items + start + 4, count, 4);
    store_le(out->bytes.items + start + 8, out->bytes.count - start, 4);
    return line;
}

static const SourceLine *put_table(Writer *writer, const FunctionRange *range,
                                   const SourceLine *line) {
    Builder *out = &writer->out;
    size_t length = open_subsection(out, DEBUG_S_LINES);
    put_address(out, range->section, range->start);
    builder_put(out, 0, 2); /* no columns */
    builder_put(out, range->end - range->start, 4);
    while (is_in(out->object, line, range))
        line = debug_shows_line(out->object, line) ? put_block(writer, range, line) : line + 1;
    close_subsection(out, length);
    return line;
}

/* The function that the line is in, or else the stretch up to the next one. */
static FunctionRange range_of(const Writer *writer, const SourceLine *line, size_t *next) {
    const FunctionRanges *functions = &writer->request->functions;
    FunctionRange gap = {.section = line->section,
                         .start = (uint32_t)line->offset,
                         .end = (uint32_t)writer->out.object->sections.items[line->section].size};
    for (; *next < functions->count && functions->items[*next].section <= gap.section; ++*next) {
        const FunctionRange *function = &functions->items[*next];
        if (function->section < gap.section || function->end <= gap.start)
            continue;
        if (function->start <= gap.start)
            return *function;
        gap.end = function->start;
        break;
    }
    return gap;
}

static void put_lines(Writer *writer) {
    const Object *object = writer->out.object;
    size_t next = 0;
    for (const SourceLine *line = object->lines.items; line <= &VECTOR_LAST(&object->lines);) {
        FunctionRange range = range_of(writer, line, &next);
        bool has_table = debug_shows_line(object, line) && is_in(object, line, &range);
        line = has_table ? put_table(writer, &range, line) : line + 1;
    }
}

void add_codeview(Job *job, Object *object, const DebugRequest *request) {
    Writer writer = {.request = request, .files = debug_files(job, object)};
    if (!writer.files.last || object_has_section(object, TEXT(".debug$")))
        return;
    writer.folder = debug_working_folder(job);
    writer.out = builder_new(job, object,
                             (Section){.name = TEXT(".debug$S"),
                                       .alignment = 4,
                                       .coff_flags = INITIALIZED_DISCARDABLE_READABLE});
    builder_put(&writer.out, CV_SIGNATURE_C13, 4);
    put_files(&writer);
    put_symbols(&writer);
    put_lines(&writer);
    builder_finish(&writer.out);
}
