/* The directories tell the loader where its tables are. Most tables are a section of a known name,
 * or a part of one; loader_data.c has those that are found by a symbol. */
#include "base/sort.h"
#include "link/layout.h"
#include "link/pe/pe_link.h"

#include <stdlib.h>

/* From the first chunk whose suffix starts with `first` to the last whose suffix starts with
 * `last`.
 */
static PeDirectory part_of(const PeLink *pe, Text section, Text first, Text last) {
    const OutputSection *output = find_output_section(pe->linker, section);
    if (!output)
        return (PeDirectory){0};
    PeDirectory part = {0};
    for (size_t i = 0; i < output->chunks.count; i++) {
        const Chunk *chunk = output->chunks.items[i];
        Text suffix = text_from(chunk->section->name, section.length);
        if (part.address == 0 && text_starts_with(suffix, first))
            part.address = pe_rva(pe, chunk->address);
        if (part.address != 0 && text_starts_with(suffix, last))
            part.size = pe_rva(pe, chunk->address + chunk->section->size) - part.address;
    }
    return part.size > 0 ? part : (PeDirectory){0};
}

static PeDirectory all_of(const PeLink *pe, Text section) {
    return part_of(pe, section, TEXT(""), TEXT(""));
}

static int compare_functions(const void *first, const void *second) {
    uint32_t a = from_le32(((const PeFunctionEntry *)first)->start);
    uint32_t b = from_le32(((const PeFunctionEntry *)second)->start);
    if (a != b)
        return a < b ? -1 : 1;
    return memcmp(first, second, sizeof(PeFunctionEntry));
}

/* The unwinder finds a function by binary search. */
static void sort_functions(const PeLink *pe) {
    const OutputSection *table = find_output_section(pe->linker, TEXT(".pdata"));
    if (table && table->section.type != SECTION_NOBITS)
        sort_items(pe->job, pe->linker->image + table->file_offset,
                   (size_t)table->section.size / sizeof(PeFunctionEntry), sizeof(PeFunctionEntry),
                   compare_functions);
}

void pe_finish_directories(PeLink *pe, PeDirectory directories[PE_DIRECTORY_COUNT]) {
    directories[PE_EXPORTS] = all_of(pe, TEXT(".edata"));
    directories[PE_IMPORTS] = part_of(pe, TEXT(".idata"), TEXT("$2"), TEXT("$3"));
    directories[PE_IMPORT_ADDRESSES] = part_of(pe, TEXT(".idata"), TEXT("$5"), TEXT("$5"));
    directories[PE_RESOURCES] = all_of(pe, TEXT(".rsrc"));
    directories[PE_BASE_RELOCATIONS] = all_of(pe, TEXT(".reloc"));
    if (pe->is_64_bit) {
        sort_functions(pe);
        directories[PE_EXCEPTIONS] = all_of(pe, TEXT(".pdata"));
    }
    pe_finish_loader_data(pe, directories);
}
