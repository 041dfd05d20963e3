/* The paths, files and variables of debug information, whatever its format. */
#include "object/debug.h"

#include "base/host/folders.h"
#include "base/host/path.h"

static bool is_in_front(Text start, Text path) {
    return start.length <= path.length && path_compare(start, (Text){path.data, start.length}) == 0;
}

Text debug_mapped_path(Job *job, const DebugRequest *request, Text path) {
    for (size_t left = request->prefix_map_count; left > 0; left--) {
        const char *map = request->prefix_maps[left - 1];
        Text old = {map, strcspn(map, "=")};
        if (map[old.length] == '=' && is_in_front(old, path))
            return text_format(&job->arena, "%s%.*s", map + old.length + 1,
                               TEXT_ARGS(text_from(path, old.length)));
    }
    return path;
}

Text debug_working_folder(Job *job) {
    const char *folder = working_folder(job);
    return text_of(folder ? folder : ".");
}

DebugFiles debug_files(Job *job, const Object *object) {
    DebugFiles files = {.names = atoms_new(job, 0)};
    FOR_EACH (const SourceLine, line, &object->lines)
        if (line->file != files.last_name && debug_shows_line(object, line))
            debug_file_number(&files, line->file);
    return files;
}

/* A macro's own label has a name that nobody would ask for. */
static bool is_variable(const Object *object, const Symbol *symbol) {
    return symbol->item != ITEM_NONE && !text_starts_with(symbol->name, TEXT("..@")) &&
           (object->sections.items[symbol->section].flags & SECTION_ALLOC);
}

DebugVariables debug_variables(Job *job, const Object *object) {
    DebugVariables variables = {0};
    FOR_EACH (const Symbol, symbol, &object->symbols) {
        if (!is_variable(object, symbol))
            continue;
        DebugVariable variable = {
            .name = symbol->name,
            .symbol = (SymbolId)(symbol - object->symbols.items),
            .section = symbol->section,
            .offset = symbol->value,
            .count = MAX(symbol->size / data_item_size(symbol->item), 1),
            .item = symbol->item,
            .is_exported = symbol->binding != BINDING_LOCAL,
        };
        VECTOR_PUSH(job, &variables, variable);
    }
    return variables;
}
