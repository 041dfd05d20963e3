/* Which output section each input section joins, the order of those, and which are kept though
 * nothing refers to them. `.text$b` joins `.text`, in the order of what follows the `$`. */
#include "base/diagnostic.h"
#include "link/collect.h"
#include "link/pe/pe_link.h"
#include "object/builder.h"

typedef enum PeRank {
    PE_RANK_CODE,
    PE_RANK_READ_ONLY,
    PE_RANK_DATA,
    PE_RANK_BSS,
    PE_RANK_DEBUG,
    PE_RANK_BASE_RELOCATIONS, /* last, since their size depends on the other sections' addresses */
} PeRank;

/* gcc adds to these names with a dot, as it does on ELF. */
static const struct {
    Text name;
    bool is_sorted; /* by the priority that follows */
} dotted[] = {
    {TEXT_INIT(".text"), .is_sorted = false},  {TEXT_INIT(".pdata"), .is_sorted = false},
    {TEXT_INIT(".xdata"), .is_sorted = false}, {TEXT_INIT(".ctors"), .is_sorted = true},
    {TEXT_INIT(".dtors"), .is_sorted = true},
};

/* Of the sections that are not loaded, only DWARF's are kept. CodeView's belong in a PDB file.
 * Sources for EFI often declare an empty .reloc, for the sake of other linkers. */
static bool is_kept(const Linker *linker, const Chunk *chunk) {
    const Section *section = chunk->section;
    if (text_starts_with(section->name, TEXT(".debug")))
        return text_starts_with(section->name, TEXT(".debug_")) &&
               linker->options->strip == ASM_STRIP_NOTHING;
    if (chunk->input == linker->own_input)
        return true;
    if (text_equal(section->name, TEXT(".reloc")))
        return section->size > 0;
    return (section->flags & SECTION_ALLOC) && !text_equal(section->name, TEXT(".drectve"));
}

/* A MinGW import library calls every piece of a kind `.idata$N`, and names its members so that a
 * DLL's pieces sort into their order. */
static Text sort_key(Linker *linker, const Chunk *chunk, Text suffix) {
    bool is_mingw_import =
        suffix.length == strlen("$N") && text_starts_with(chunk->section->name, TEXT(".idata$"));
    if (!is_mingw_import)
        return suffix;
    return text_format(&linker->job->arena, "%.*s %s", TEXT_ARGS(suffix),
                       chunk->input->object->path);
}

/* A `$` at the very start is part of the name. */
static Text without_suffix(Text name) {
    Text rest = text_before(text_from(name, 1), '$');
    return (Text){name.data, 1 + rest.length};
}

/* Whether the name is `stem`, alone or with a dot and more after it. */
static bool has_stem(Text name, Text stem) {
    if (!text_starts_with(name, stem))
        return false;
    return name.length == stem.length || name.data[stem.length] == '.';
}

Destination pe_place(Linker *linker, const Chunk *chunk) {
    Text name = chunk->section->name;
    if (!is_kept(linker, chunk) || name.length == 0)
        return (Destination){0};
    Text group = without_suffix(name);
    Text suffix = text_from(name, group.length);
    Destination destination = {.section = group, .key = sort_key(linker, chunk, suffix)};
    for (size_t i = 0; i < COUNT_OF(dotted); i++) {
        if (!has_stem(group, dotted[i].name))
            continue;
        destination.section = dotted[i].name;
        if (dotted[i].is_sorted && suffix.length == 0)
            destination.key = name;
    }
    return destination;
}

uint32_t pe_rank(const Linker *linker, const OutputSection *output) {
    const Section *section = &output->section;
    if (!(section->flags & SECTION_ALLOC)) {
        bool is_ours = output->chunks.items[0]->input == linker->own_input;
        return is_ours ? PE_RANK_BASE_RELOCATIONS : PE_RANK_DEBUG;
    }
    if (section->type == SECTION_NOBITS)
        return PE_RANK_BSS;
    if (section->flags & SECTION_EXECUTE)
        return PE_RANK_CODE;
    return section->flags & SECTION_WRITE ? PE_RANK_DATA : PE_RANK_READ_ONLY;
}

/* Whoever asks for debug information should hear why an object will have none. */
void pe_explain_dropped_codeview(PeLink *pe) {
    const AsmLink *options = pe->linker->options;
    if (!options->source.debug_information || options->strip != ASM_STRIP_NOTHING)
        return;
    FOR_EACH (Input *, input, &pe->linker->inputs) {
        const Object *object = (*input)->object;
        if ((*input)->archive || !object_has_section(object, TEXT(".debug$S")) ||
            object_has_section(object, TEXT(".debug_")))
            continue;
        report(pe->job, ASM_NOTE, object->path,
               "its debug information is CodeView, which is left out; for lines and variables, "
               "link its source instead");
        return;
    }
}

/* Garbage collection */

/* Nothing refers to a function's entry in .pdata, but it is needed while the function is. */
static void tie_to_functions(Linker *linker, Chunk *table) {
    LinkSymbol *table_start = ARENA_NEW(&linker->job->arena, LinkSymbol);
    table_start->chunk = table;
    FOR_EACH (const Relocation, relocation, &table->section->relocations) {
        Chunk *target = relocation_target(linker, table, relocation)->chunk;
        if (target && (target->section->flags & SECTION_EXECUTE))
            add_dependency(linker, target, table_start);
    }
}

/* The loader or a C runtime reaches these sections without a relocation. */
static bool is_found_by_name(Text name) {
    static const char *const prefixes[] = {".idata", ".edata", ".rsrc",  ".tls",
                                           ".CRT",   ".ctors", ".dtors", ".eh_frame"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(name, text_of(prefixes[i])))
            return true;
    return false;
}

void pe_mark_roots(PeLink *pe) {
    FOR_EACH_CHUNK (pe->linker, chunk) {
        Text name = chunk->section->name;
        if (is_found_by_name(name))
            chunk->is_root = true;
        if (text_starts_with(name, TEXT(".pdata")))
            tie_to_functions(pe->linker, chunk);
    }
}
