/* Layout works from the outside in. Chunks get offsets in their output sections, which gives those
 * their sizes; the back end gives the output sections addresses; then every chunk has an address,
 * and so has every symbol. */
#include "link/layout.h"

#include "base/diagnostic.h"
#include "base/sort.h"

#include <stdlib.h>

/* All the addresses that an x86-64 program has. */
#define LARGEST_SECTION ((uint64_t)1 << 47)

/* An output section has each of these if any of its chunks has. */
enum {
    INHERITED_FLAGS = SECTION_ALLOC | SECTION_WRITE | SECTION_EXECUTE | SECTION_TLS |
                      SECTION_LARGE | SECTION_ORDERED
};

Chunk *new_chunk(Linker *linker, Section section) {
    Chunk *chunk = ARENA_NEW(&linker->job->arena, Chunk);
    chunk->section = arena_copy(&linker->job->arena, &section, sizeof section);
    chunk->input = linker->own_input;
    chunk->serial = linker->chunk_count++;
    return chunk;
}

Chunk *add_own_chunk(Linker *linker, Section section) {
    Chunk *chunk = new_chunk(linker, section);
    VECTOR_PUSH(linker->job, &linker->own_chunks, chunk);
    return chunk;
}

OutputSection *find_output_section(const Linker *linker, Text name) {
    Atom atom = atom_find(&linker->section_names, name);
    return atom == NO_ATOM ? NULL : linker->sections_by_name.items[atom];
}

static OutputSection *output_section(Linker *linker, Text name, const Section *first) {
    Atom atom = atom_intern_in_place(&linker->section_names, name);
    VECTOR_EXTEND_TO(linker->job, &linker->sections_by_name, (size_t)atom + 1);
    OutputSection **output = &linker->sections_by_name.items[atom];
    if (!*output) {
        *output = ARENA_NEW(&linker->job->arena, OutputSection);
        (*output)->section = (Section){.name = name, .type = first->type, .alignment = 1};
        VECTOR_PUSH(linker->job, &linker->sections, *output);
    }
    return *output;
}

void place_chunk(Linker *linker, Chunk *chunk) {
    Destination destination = linker->backend->place(linker, chunk);
    if (destination.section.length == 0)
        return;
    const Section *section = chunk->section;
    OutputSection *output = output_section(linker, destination.section, section);
    if (output->section.type == SECTION_NOBITS)
        output->section.type = section->type;
    output->section.flags |= section->flags & INHERITED_FLAGS;
    if (section->bytes)
        linker->contents_size += section->size;
    if (destination.key.length > 0)
        output->is_sorted = true;
    VECTOR_PUSH(linker->job, &output->chunks, chunk);
    chunk->output = output;
}

void gather_chunks(Linker *linker) {
    linker->section_names = atoms_new(linker->job, 0);
    FOR_EACH_CHUNK (linker, chunk)
        if (chunk->state == CHUNK_LIVE)
            place_chunk(linker, chunk);
    FOR_EACH (Chunk *, chunk, &linker->own_chunks)
        place_chunk(linker, *chunk);
}

/* A chunk or an output section, and what it is sorted by: each field in turn. */
typedef struct LayoutKey {
    uint32_t rank;
    uint64_t offset;
    Text name;
    size_t index; /* before sorting, so that equals keep their order */
    void *item;
} LayoutKey;

static int compare_keys(const void *first, const void *second) {
    const LayoutKey *a = first;
    const LayoutKey *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    int order = text_compare(a->name, b->name);
    if (order != 0)
        return order;
    return a->index < b->index ? -1 : 1;
}

static void sort_chunks(Linker *linker, Chunks *chunks,
                        LayoutKey (*key_of)(Linker *linker, const Chunk *chunk)) {
    LayoutKey *keys = job_resize(linker->job, NULL, chunks->count * sizeof *keys);
    for (size_t i = 0; i < chunks->count; i++) {
        keys[i] = key_of(linker, chunks->items[i]);
        keys[i].index = i;
        keys[i].item = chunks->items[i];
    }
    sort_items(linker->job, keys, chunks->count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < chunks->count; i++)
        chunks->items[i] = keys[i].item;
    job_free(linker->job, keys);
}

static LayoutKey key_from_backend(Linker *linker, const Chunk *chunk) {
    return (LayoutKey){.name = linker->backend->place(linker, chunk).key};
}

/* Where a chunk's companion is. One that has none comes first. */
static LayoutKey key_from_companion(Linker *linker, const Chunk *chunk) {
    (void)linker;
    if (!(chunk->section->flags & SECTION_ORDERED))
        return (LayoutKey){0};
    const Chunk *companion = companion_of(chunk);
    if (!companion->output)
        return (LayoutKey){0};
    return (LayoutKey){.rank = companion->output->number, .offset = companion->address};
}

void add_up_chunks(Linker *linker, OutputSection *output, uint64_t start) {
    Section *total = &output->section;
    total->size = 0;
    FOR_EACH (Chunk *, place, &output->chunks) {
        Chunk *chunk = *place;
        uint64_t alignment = MAX(chunk->section->alignment, 1);
        total->alignment = MAX(total->alignment, alignment);
        chunk->address = align_up(start + total->size, alignment) - start;
        total->size = chunk->address + chunk->section->size;
        if (chunk->section->size > LARGEST_SECTION || total->size > LARGEST_SECTION)
            report_fatal(linker->job, chunk->input->object->path,
                         "section %.*s is larger than memory", TEXT_ARGS(total->name));
    }
}

void arrange_sections(Linker *linker) {
    size_t count = linker->sections.count;
    LayoutKey *keys = job_resize(linker->job, NULL, count * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        OutputSection *output = linker->sections.items[i];
        if (output->is_sorted)
            sort_chunks(linker, &output->chunks, key_from_backend);
        add_up_chunks(linker, output, 0);
        output->rank = linker->backend->rank(linker, output);
        keys[i] = (LayoutKey){.rank = output->rank, .index = i, .item = output};
    }
    sort_items(linker->job, keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++)
        linker->sections.items[i] = keys[i].item;
    job_free(linker->job, keys);
}

void follow_companions(Linker *linker, OutputSection *output) {
    sort_chunks(linker, &output->chunks, key_from_companion);
    add_up_chunks(linker, output, 0);
}

static void locate(LinkSymbol *symbol) {
    if (symbol->chunk)
        symbol->address += symbol->chunk->address;
}

void assign_addresses(Linker *linker) {
    FOR_EACH (OutputSection *, output, &linker->sections)
        FOR_EACH (Chunk *, chunk, &(*output)->chunks)
            (*chunk)->address += (*output)->address;
    FOR_EACH (LinkSymbol *, global, &linker->globals)
        locate(*global);
    FOR_EACH (Input *, input, &linker->inputs) {
        const Object *object = (*input)->object;
        for (size_t id = 0; id < object->symbols.count; id++)
            if (object->symbols.items[id].binding == BINDING_LOCAL)
                locate((*input)->symbols[id]);
    }
}
