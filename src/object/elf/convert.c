#include "object/elf/convert.h"

static const uint32_t section_types[] = {
    [SECTION_PROGBITS] = SHT_PROGBITS,
    [SECTION_NOBITS] = SHT_NOBITS,
    [SECTION_NOTE] = SHT_NOTE,
    [SECTION_PREINIT_ARRAY] = SHT_PREINIT_ARRAY,
    [SECTION_INIT_ARRAY] = SHT_INIT_ARRAY,
    [SECTION_FINI_ARRAY] = SHT_FINI_ARRAY,
};

static const struct {
    SectionFlag model;
    uint32_t elf;
} section_flags[] = {
    {SECTION_ALLOC, SHF_ALLOC},       {SECTION_WRITE, SHF_WRITE},
    {SECTION_EXECUTE, SHF_EXECINSTR}, {SECTION_TLS, SHF_TLS},
    {SECTION_MERGE, SHF_MERGE},       {SECTION_STRINGS, SHF_STRINGS},
    {SECTION_RETAIN, SHF_GNU_RETAIN}, {SECTION_COMPRESSED, SHF_COMPRESSED},
};

Elf64_Shdr elf_section_header(const Section *section) {
    Elf64_Shdr header = {
        .sh_type = section_types[section->type],
        .sh_size = section->size,
        .sh_addralign = section->alignment,
        .sh_entsize = section->entry_size,
    };
    for (size_t i = 0; i < COUNT_OF(section_flags); i++)
        if (section->flags & section_flags[i].model)
            header.sh_flags |= section_flags[i].elf;
    if (section->flags & SECTION_LARGE)
        header.sh_flags |= SHF_X86_64_LARGE;
    return header;
}

/* A type that the model lacks is plain contents. */
static SectionType section_type_of(uint32_t elf_type) {
    for (SectionType type = 0; type < COUNT_OF(section_types); type++)
        if (section_types[type] == elf_type)
            return type;
    return SECTION_PROGBITS;
}

Section elf_section_of(const Elf64_Shdr *header) {
    Section section = {
        .type = section_type_of(header->sh_type),
        .alignment = MAX(header->sh_addralign, 1),
        .entry_size = header->sh_entsize,
        .size = header->sh_size,
    };

    for (size_t i = 0; i < COUNT_OF(section_flags); i++)
        if (header->sh_flags & section_flags[i].elf)
            section.flags |= section_flags[i].model;
    return section;
}

uint8_t elf_symbol_info(SymbolBinding binding, SymbolType type) {
    static const uint8_t bindings[] = {
        [BINDING_LOCAL] = STB_LOCAL,
        [BINDING_GLOBAL] = STB_GLOBAL,
        [BINDING_WEAK] = STB_WEAK,
        [BINDING_UNIQUE] = STB_GNU_UNIQUE,
    };
    static const uint8_t types[] = {
        [SYMBOL_PLAIN] = STT_NOTYPE,    [SYMBOL_DATA] = STT_OBJECT,
        [SYMBOL_FUNCTION] = STT_FUNC,   [SYMBOL_TLS] = STT_TLS,
        [SYMBOL_SECTION] = STT_SECTION, [SYMBOL_INDIRECT] = STT_GNU_IFUNC,
        [SYMBOL_FILE] = STT_FILE,       [SYMBOL_LARGE_DATA] = STT_OBJECT,
    };
    return (uint8_t)ELF64_ST_INFO(bindings[binding], types[type]);
}
