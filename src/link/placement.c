#include "link/placement.h"

static bool is_from_source(const Linker *linker, const Object *object) {
    FOR_EACH (Object *, source, &linker->source_objects)
        if (*source == object)
            return true;
    return false;
}

static PlacedObject place_input(const Linker *linker, const Input *input) {
    size_t count = input->object->sections.count;
    uint64_t *addresses = ARENA_ARRAY(&linker->job->arena, uint64_t, count);
    for (SectionId id = 0; id < count; id++) {
        const Chunk *chunk = &input->chunks[id];
        bool is_loaded = chunk->output && (chunk->section->flags & SECTION_ALLOC) &&
                         !(chunk->section->flags & SECTION_TLS);
        addresses[id] = is_loaded ? chunk->address : NOT_PLACED;
    }
    return (PlacedObject){input->object, addresses, is_from_source(linker, input->object),
                          .is_from_library = input->archive != NULL};
}

static void add_placed_sections(const Linker *linker, PlacedProgram *program) {
    FOR_EACH (OutputSection *, output, &linker->sections) {
        const Section *section = &(*output)->section;
        if ((section->flags & SECTION_ALLOC) && !(section->flags & SECTION_TLS))
            VECTOR_PUSH(linker->job, &program->sections,
                        (PlacedSection){section->name, (*output)->address, section->size});
    }
}

static void add_other_symbols(const Linker *linker, PlacedProgram *program) {
    FOR_EACH (LinkSymbol *, place, &linker->globals) {
        const LinkSymbol *global = *place;
        bool is_in_own_chunk = global->chunk && global->chunk->input == linker->own_input;
        bool is_import = global->state == STATE_IMPORTED && global->address != 0;
        if (!is_import && !(is_in_own_chunk && global->symbol->size > 0))
            continue;
        Symbol symbol = *global->symbol;
        symbol.value = global->address;
        VECTOR_PUSH(linker->job, &program->other_symbols, symbol);
    }
}

PlacedProgram describe_placement(const Linker *linker) {
    Job *job = linker->job;
    PlacedProgram program = {linker->format, .image = {linker->image, (size_t)linker->image_size}};
    add_placed_sections(linker, &program);
    add_other_symbols(linker, &program);
    FOR_EACH (Input *, input, &linker->inputs)
        VECTOR_PUSH(job, &program.objects, place_input(linker, *input));
    FOR_EACH (KnownFile *, known, &linker->files)
        if (*known)
            VECTOR_PUSH(job, &program.binary_inputs, (*known)->file.id);
    return program;
}
