/* Fills in a Binary from an ELF object, program or shared library. */
#include "dump/read.h"
#include "object/elf/elf.h"
#include "object/elf/file.h"
#include "object/elf/image.h"

static void add_fact(Binary *binary, const char *name, Text value) {
    if (value.length > 0)
        binary_list_name(binary, &binary->facts, text_of(name), value);
}

/* Programs and libraries */

static void take_dynamic_symbols(Binary *binary, const ElfShared *dynamic) {
    for (uint32_t number = 1; number < dynamic->symbol_count; number++) {
        ElfSharedSymbol found = elf_shared_symbol(dynamic, number);
        Text version = found.version ? dynamic->versions.items[found.version] : TEXT("");
        bool names_version = text_equal(found.symbol.name, version);
        if (found.section == SHN_UNDEF)
            binary_list_name(binary, &binary->imports, found.symbol.name, TEXT(""));
        else if (found.symbol.binding != BINDING_LOCAL && !names_version)
            binary_list_name(binary, &binary->exports, found.symbol.name, version);
    }
}

static const char *describe_image(const ElfImage *image, uint16_t type) {
    if (type == ET_EXEC)
        return "ELF executable";
    if (image->dynamic->is_executable)
        return "ELF position-independent executable";
    return "ELF shared library";
}

static void take_image(Binary *binary, const ElfImage *image, uint16_t type) {
    binary->kind = BINARY_IMAGE;
    binary->description = describe_image(image, type);
    binary->object = image->object;
    binary->addresses = image->addresses;
    binary->has_fixed_addresses = type == ET_EXEC;
    binary->entry = image->entry;
    binary->got = image->got;
    FOR_EACH (Symbol, symbol, &binary->object.symbols)
        if (binary_has_section(binary, symbol->section))
            symbol->value -= image->addresses[symbol->section];
    FOR_EACH (const ElfSlot, slot, &image->slots)
        VECTOR_PUSH(binary->job, &binary->slots,
                    (ImportSlot){slot->address, slot->name, slot->resolver});
    add_fact(binary, "interpreter", image->interpreter);
    add_fact(binary, "soname", image->dynamic->soname);
    FOR_EACH (const Text, library, &image->dynamic->needed)
        add_fact(binary, "needs", *library);
    take_dynamic_symbols(binary, image->dynamic);
}

/* Objects */

/* Whether a section of the type only describes the others. */
static bool is_table_type(uint32_t type) {
    return type == SHT_NULL || type == SHT_SYMTAB || type == SHT_SYMTAB_SHNDX ||
           type == SHT_STRTAB || type == SHT_RELA || type == SHT_REL || type == SHT_CREL ||
           type == SHT_GROUP;
}

static bool is_usual_type(uint32_t type) {
    return type == SHT_PROGBITS || type == SHT_NOBITS || type == SHT_NOTE ||
           type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY;
}

/* The object model keeps what a link needs: no excluded section, and only the usual attributes. */
static void note_unusual_sections(Binary *binary, Span contents, const char *path) {
    const uint64_t usual_flags =
        SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS | SHF_MERGE | SHF_STRINGS | SHF_COMPRESSED;
    ElfFile file = elf_open(binary->job, contents, path, ET_REL);
    Span names = elf_file_strings(&file, file.names_section);
    for (uint32_t number = 0; number < file.section_count; number++) {
        Elf64_Shdr header = elf_file_section(&file, number);
        if (is_table_type(header.sh_type))
            continue;
        Text name = elf_file_string(&file, names, header.sh_name);
        if (header.sh_flags & SHF_EXCLUDE)
            add_fact(binary, "excluded from links", name);
        if (!is_usual_type(header.sh_type) || (header.sh_flags & ~usual_flags))
            binary_note_lost_detail(binary, "attributes", name);
    }
}

void binary_take_elf(Binary *binary, Span contents, const char *path) {
    AsmFormat format;
    uint16_t type;
    bool is_known = elf_identify(contents, &format, &type);
    if (is_known && (type == ET_EXEC || type == ET_DYN)) {
        take_image(binary, elf_read_image(binary->job, contents, path, type), type);
    } else {
        binary_take_object(binary, elf_read_object(binary->job, contents, path), "ELF object");
        note_unusual_sections(binary, contents, path);
    }
}
