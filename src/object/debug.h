/* Debug information: which line made each instruction, and where each function and variable lies.
 * The writers add sections to an object whose lines are in order of section and then of offset. */
#ifndef OBJECT_DEBUG_H
#define OBJECT_DEBUG_H

#include "base/atom.h"
#include "object/object.h"

typedef struct FunctionRange {
    Text name;
    SectionId section;
    uint32_t start, end;
    bool is_exported;
} FunctionRange;

typedef VECTOR(FunctionRange) FunctionRanges;

typedef struct DebugRequest {
    FunctionRanges functions;       /* in the same order as the lines */
    const char *const *prefix_maps; /* each is OLD=NEW; the last that fits a path applies */
    size_t prefix_map_count;
} DebugRequest;

/* These leave alone an object that has such sections already, or nothing to describe. */
void add_dwarf(Job *job, Object *object, const DebugRequest *request);
void add_codeview(Job *job, Object *object, const DebugRequest *request);

Text debug_mapped_path(Job *job, const DebugRequest *request, Text path);

/* What the two writers share */

#define DEBUG_PRODUCER TEXT("asm " ASM_VERSION)

/* The current folder, before any map. */
Text debug_working_folder(Job *job);

/* One item, or an array of them. */
typedef struct DebugVariable {
    Text name;
    SymbolId symbol;
    SectionId section;
    uint64_t offset;
    uint64_t count;
    DataItem item;
    bool is_exported;
} DebugVariable;

typedef VECTOR(DebugVariable) DebugVariables;

/* From the symbols that have an item. */
DebugVariables debug_variables(Job *job, const Object *object);

/* The files that lines of code name, numbered from 1. */
typedef struct DebugFiles {
    Atoms names;
    const char *last_name; /* that was asked for, and its number; 0 if there are no files */
    Atom last;
} DebugFiles;

/* Gives every such file its number. */
DebugFiles debug_files(Job *job, const Object *object);

/* Most lines are in the same file as the one before. Hashing each one's name would add up to 7% to
 * an assembly. */
static inline Atom debug_file_number(DebugFiles *files, const char *name) {
    if (name != files->last_name) {
        files->last_name = name;
        files->last = atom_intern_in_place(&files->names, text_of(*name ? name : "?"));
    }
    return files->last;
}

/* Whether a debugger should stop at the line: it made bytes, in a section of code. */
static inline bool debug_shows_line(const Object *object, const SourceLine *line) {
    const Section *section = &object->sections.items[line->section];
    bool is_last = line == &VECTOR_LAST(&object->lines) || line[1].section != line->section;
    uint64_t end = is_last ? section->size : line[1].offset;
    return section_is_code(section) && line->offset < end;
}

#endif
