/* The two symbol tables. The loader reads .dynsym, which has only what is imported or exported.
 * Debuggers read .symtab, which has everything and may be stripped. */
#include "base/diagnostic.h"
#include "link/elf/elf_link.h"
#include "link/resolve.h"

/* Its true number is known once the table is sorted. */
void elf_add_dynamic_symbol(ElfLink *elf, LinkSymbol *symbol) {
    LoaderInfo *linkage = symbol_linkage(elf->linker, symbol);
    if (linkage->dynamic_number != 0)
        return;
    VECTOR_PUSH(elf->job, &elf->dynamic_symbols, symbol);
    linkage->dynamic_number = (uint32_t)elf->dynamic_symbols.count;
}

void elf_plan_dynamic_symbols(ElfLink *elf) {
    FOR_EACH (LinkSymbol *, symbol, &elf->linker->globals)
        if ((*symbol)->is_exported && is_placed(*symbol))
            elf_add_dynamic_symbol(elf, *symbol);
    elf_build_hash_tables(elf);
    size_t count = elf->dynamic_symbols.count;
    elf->dynamic_names = job_resize(elf->job, NULL, count * sizeof(uint32_t));
    elf_add_string(elf->job, &elf->dynamic_strings, TEXT(""));
    for (size_t i = 0; i < count; i++) {
        LinkSymbol *symbol = elf->dynamic_symbols.items[i];
        symbol->linkage->dynamic_number = (uint32_t)i + 1;
        elf->dynamic_names[i] =
            elf_add_string(elf->job, &elf->dynamic_strings, symbol->symbol->name);
    }
    table_extend(elf, TABLE_DYNAMIC_SYMBOLS, (1 + count) * ELF_SIZE(elf->machine, Sym));
}

static void list_symbol(ElfLink *elf, LinkSymbol *symbol) {
    VECTOR_PUSH(elf->job, &elf->listed_symbols, symbol);
    table_extend(elf, TABLE_STRINGS, symbol->symbol->name.length + 1);
}

/* Compilers start the names of their own labels with .L. */
static void list_locals(ElfLink *elf, const Input *input) {
    for (size_t id = 0; id < input->object->symbols.count; id++) {
        const Symbol *symbol = &input->object->symbols.items[id];
        if (symbol->binding == BINDING_LOCAL && symbol->type != SYMBOL_SECTION &&
            symbol->name.length > 0 && is_placed(input->symbols[id]) &&
            !text_starts_with(symbol->name, TEXT(".L")))
            list_symbol(elf, input->symbols[id]);
    }
}

static bool has_become_local(const LinkSymbol *symbol) {
    return is_defined(symbol) &&
           (symbol->visibility == VISIBILITY_HIDDEN || symbol->visibility == VISIBILITY_INTERNAL);
}

static bool is_worth_listing(const LinkSymbol *symbol) {
    if (is_defined(symbol))
        return is_placed(symbol);
    return symbol->linkage && symbol->linkage->dynamic_number != 0;
}

static void list_globals(ElfLink *elf, bool as_local) {
    FOR_EACH (LinkSymbol *, symbol, &elf->linker->globals)
        if (has_become_local(*symbol) == as_local && is_worth_listing(*symbol))
            list_symbol(elf, *symbol);
}

/* Local symbols must come first. */
void elf_plan_symbol_table(ElfLink *elf) {
    if (elf->linker->options->strip == ASM_STRIP_ALL)
        return;
    table_extend(elf, TABLE_STRINGS, 1); /* the empty name */
    list_globals(elf, true);
    FOR_EACH (Input *, input, &elf->linker->inputs)
        list_locals(elf, *input);
    elf->local_symbol_count = (uint32_t)elf->listed_symbols.count;
    list_globals(elf, false);
    table_extend(elf, TABLE_SYMBOLS, (1 + elf->listed_symbols.count) * ELF_SIZE(elf->machine, Sym));
    if (table_size(elf, TABLE_STRINGS) > UINT32_MAX)
        report_fatal(elf->job, NULL, "the symbols' names come to more than 4 GiB; link with -s");
}

/* An undefined symbol with a value tells the loader that a PLT entry is the function's address. */
static Elf64_Sym reference_record(const LinkSymbol *symbol) {
    SymbolType type =
        symbol->symbol->type == SYMBOL_INDIRECT ? SYMBOL_FUNCTION : symbol->symbol->type;
    return (Elf64_Sym){
        .st_info = elf_symbol_info(symbol->is_required ? BINDING_GLOBAL : BINDING_WEAK, type),
        .st_value = symbol->address,
    };
}

static Elf64_Sym record_of(ElfLink *elf, const LinkSymbol *symbol) {
    const Symbol *definition = symbol->symbol;
    if (!is_defined(symbol) && !symbol->chunk)
        return reference_record(symbol);
    SymbolBinding binding = has_become_local(symbol) ? BINDING_LOCAL : definition->binding;
    bool is_tls = is_in_section_with(symbol, SECTION_TLS);
    if (binding == BINDING_UNIQUE || definition->type == SYMBOL_INDIRECT)
        elf->has_gnu_symbols = true;
    return (Elf64_Sym){
        .st_info = elf_symbol_info(binding, is_tls ? SYMBOL_TLS : definition->type),
        .st_other =
            definition->binding == BINDING_LOCAL ? definition->visibility : symbol->visibility,
        .st_shndx = symbol->chunk ? (uint16_t)symbol->chunk->output->number : SHN_ABS,
        .st_value = defined_address(symbol) - (is_tls ? elf->linker->tls_start : 0),
        .st_size = definition->size,
    };
}

/* A size lets a program move a library's variable into itself, unseen by a library that reaches it
 * directly. Only the source can say that it does not. */
static bool withholds_size(const ElfLink *elf, const LinkSymbol *symbol) {
    return elf->is_shared && symbol->symbol->has_inferred_size &&
           is_in_section_with(symbol, SECTION_WRITE);
}

/* Where this module takes an IFUNC's PLT entry for its address, so must the others. */
static Elf64_Sym dynamic_record_of(ElfLink *elf, const LinkSymbol *symbol) {
    Elf64_Sym record = record_of(elf, symbol);
    if (withholds_size(elf, symbol))
        record.st_size = 0;
    if (symbol->is_preemptible || !has_plt_entry(symbol))
        return record;
    record.st_info = (uint8_t)ELF64_ST_INFO(ELF64_ST_BIND(record.st_info), STT_FUNC);
    record.st_shndx = (uint16_t)elf->tables[TABLE_PLT]->output->number;
    record.st_value = symbol->address;
    record.st_size = 0;
    return record;
}

static void write_dynamic_symbols(ElfLink *elf) {
    uint8_t *to = table_bytes(elf, TABLE_DYNAMIC_SYMBOLS) + ELF_SIZE(elf->machine, Sym);
    for (size_t i = 0; i < elf->dynamic_symbols.count; i++) {
        Elf64_Sym record = dynamic_record_of(elf, elf->dynamic_symbols.items[i]);
        record.st_name = elf->dynamic_names[i];
        to = elf_store_symbol(elf->machine, to, &record);
    }
}

static void write_listed_symbols(ElfLink *elf) {
    uint8_t *to = table_bytes(elf, TABLE_SYMBOLS) + ELF_SIZE(elf->machine, Sym);
    uint8_t *names = table_bytes(elf, TABLE_STRINGS);
    uint32_t name_offset = 1;
    FOR_EACH (LinkSymbol *, symbol, &elf->listed_symbols) {
        Elf64_Sym record = record_of(elf, *symbol);
        Text name = (*symbol)->symbol->name;
        record.st_name = name_offset;
        to = elf_store_symbol(elf->machine, to, &record);
        memcpy(names + name_offset, name.data, name.length);
        name_offset += (uint32_t)name.length + 1;
    }
}

void elf_write_symbol_tables(ElfLink *elf) {
    if (table_size(elf, TABLE_DYNAMIC_SYMBOLS) > 0)
        write_dynamic_symbols(elf);
    if (table_size(elf, TABLE_SYMBOLS) > 0)
        write_listed_symbols(elf);
}
