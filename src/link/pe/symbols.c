/* The symbol table and the string table that end the file. Windows reads neither, but by GNU's
 * custom they are kept for debuggers and disassemblers. */
#include "link/map.h"
#include "link/pe/pe_link.h"

/* The loader cannot see the string table, so only DWARF's sections keep their long names there. */
static Text header_name(PeLink *pe, Text name) {
    if (name.length <= COFF_SHORT_NAME || !text_starts_with(name, TEXT(".debug_")))
        return name;
    uint32_t offset = coff_add_string(pe->job, &pe->strings, name);
    return text_format(&pe->job->arena, "/%u", (unsigned)offset);
}

/* Its value is its offset in its output section. */
static void add_symbol(PeLink *pe, const LinkSymbol *symbol) {
    const Chunk *chunk = symbol->chunk;
    bool is_code = (chunk->section->flags & SECTION_EXECUTE) && symbol->symbol->item == ITEM_NONE;
    bool is_local = symbol->symbol->binding == BINDING_LOCAL;
    uint32_t name_offset = coff_add_string(pe->job, &pe->strings, symbol->symbol->name);
    CoffSymbolRecord record = {
        .name.long_name.offset = to_le32(name_offset),
        .value = to_le32(chunk->address + symbol->address),
        .section = to_le16(chunk->output->number),
        .type = to_le16(is_code ? IMAGE_SYM_TYPE_FUNCTION : 0),
        .storage_class = is_local ? IMAGE_SYM_CLASS_STATIC : IMAGE_SYM_CLASS_EXTERNAL,
    };
    bytes_append(pe->job, &pe->symbols, &record, sizeof record);
}

void pe_plan_symbols(PeLink *pe) {
    Linker *linker = pe->linker;
    FOR_EACH (OutputSection *, output, &linker->sections) {
        Text name = header_name(pe, (*output)->section.name);
        VECTOR_PUSH(pe->job, &pe->header_names, name);
    }
    if (linker->options->strip == ASM_STRIP_ALL)
        return;
    LinkSymbols symbols = placed_symbols(linker);
    FOR_EACH (LinkSymbol *, symbol, &symbols)
        if ((*symbol)->chunk->output->number != 0)
            add_symbol(pe, *symbol);
}

void pe_write_symbols(const PeLink *pe) {
    uint8_t *to = pe->linker->image + pe->symbols_offset;
    if (pe->symbols.count > 0)
        memcpy(to, pe->symbols.items, pe->symbols.count);
    if (pe->strings.count > 0)
        memcpy(to + pe->symbols.count, pe->strings.items, pe->strings.count);
}
