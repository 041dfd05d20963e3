/* Reads an ELF relocatable file into the object model.
 *
 * Names and contents are not copied, and relocations stay packed until they are wanted. Sections
 * that only describe others (symbols, strings, relocations, groups) are folded into what they
 * describe, so the rest are renumbered. Symbols keep their order, less the null one. */
#include "base/diagnostic.h"
#include "object/elf/elf.h"
#include "object/elf/file.h"

#define LARGEST_ALIGNMENT ((uint64_t)1 << 30)
#define LARGEST_SIZE ((uint64_t)1 << 47)

typedef struct Reader {
    ElfFile file;
    Object *object;
    SectionId *ids; /* by section number; SECTION_ABSOLUTE for those left out */
    uint32_t symbol_table;
    Span extended_indices;
} Reader;

static bool holds_contents(const Elf64_Shdr *header) {
    static const uint32_t descriptive = 1 << SHT_NULL | 1 << SHT_SYMTAB | 1 << SHT_STRTAB |
                                        1 << SHT_RELA | 1 << SHT_REL | 1 << SHT_GROUP |
                                        1 << SHT_SYMTAB_SHNDX;
    if (header->sh_type < 32 && (descriptive >> header->sh_type & 1))
        return false;
    return (header->sh_flags & (SHF_EXCLUDE | SHF_ALLOC)) != SHF_EXCLUDE;
}

static void check_extent(const ElfFile *file, uint64_t size, uint64_t alignment) {
    if (!is_power_of_two(alignment) || alignment > LARGEST_ALIGNMENT)
        elf_corrupt(file, "an alignment is not a power of two up to 1 GiB");
    if (size > LARGEST_SIZE)
        elf_corrupt(file, "a size is larger than memory");
}

static void number_sections(Reader *reader) {
    const ElfFile *file = &reader->file;
    reader->ids = job_resize(file->job, NULL, file->section_count * sizeof(SectionId));
    SectionId count = 0;
    for (uint32_t number = 0; number < file->section_count; number++) {
        Elf64_Shdr header = elf_file_section(file, number);
        reader->ids[number] = holds_contents(&header) ? count++ : SECTION_ABSOLUTE;
        if (header.sh_type == SHT_SYMTAB)
            reader->symbol_table = number;
        else if (header.sh_type == SHT_SYMTAB_SHNDX)
            reader->extended_indices = elf_file_bytes(file, &header);
    }
    reader->object->sections.items = arena_allocate(&file->job->arena, count * sizeof(Section));
    reader->object->sections.count = count;
}

static void read_sections(Reader *reader) {
    const ElfFile *file = &reader->file;
    Span names = elf_file_strings(file, file->names_section);
    for (uint32_t number = 0; number < file->section_count; number++) {
        if (reader->ids[number] == SECTION_ABSOLUTE)
            continue;
        Elf64_Shdr header = elf_file_section(file, number);
        Section *section = &reader->object->sections.items[reader->ids[number]];
        *section = elf_section_of(&header);
        section->name = elf_file_string(file, names, header.sh_name);
        if (section->type != SECTION_NOBITS)
            section->bytes = elf_file_bytes(file, &header).data;
        check_extent(file, section->size, section->alignment);
    }
}

static SectionId section_id(const Reader *reader, uint64_t number) {
    if (number >= reader->file.section_count)
        elf_corrupt(&reader->file, "a section number is out of range");
    return reader->ids[number];
}

/* NULL for a section that was left out. */
static Section *find_section(const Reader *reader, uint64_t number) {
    SectionId id = section_id(reader, number);
    return id == SECTION_ABSOLUTE ? NULL : &reader->object->sections.items[id];
}

static void place_symbol(const Reader *reader, Symbol *symbol, size_t number, uint16_t section) {
    enum { LARGE_COMMON = 0xff02 }; /* the psABI's SHN_X86_64_LCOMMON */
    if (section == SHN_XINDEX && number < reader->extended_indices.size / 4) {
        symbol->section =
            section_id(reader, load_le(reader->extended_indices.data + 4 * number, 4));
    } else if (section == SHN_COMMON || section == LARGE_COMMON) {
        symbol->section = SECTION_COMMON;
        symbol->value = MAX(symbol->value, 1);
        check_extent(&reader->file, symbol->size, symbol->value);
    } else if (section != SHN_UNDEF && section != SHN_ABS) {
        symbol->section = section_id(reader, section < SHN_LORESERVE ? section : UINT64_MAX);
    }
}

static void read_symbols(Reader *reader) {
    const ElfFile *file = &reader->file;
    Elf64_Shdr header = elf_file_section(file, reader->symbol_table);
    Span records = elf_file_bytes(file, &header);
    Span names = elf_file_strings(file, header.sh_link);
    bool wide = file->machine->wide;
    size_t count = MAX(records.size / ELF_SIZE(wide, Sym), 1) - 1;
    Symbol *symbols = arena_allocate(&file->job->arena, count * sizeof(Symbol));
    for (size_t i = 0; i < count; i++) {
        Elf64_Sym record = elf_load_symbol(wide, records.data + (i + 1) * ELF_SIZE(wide, Sym));
        symbols[i] = elf_symbol_of(&record);
        symbols[i].name = elf_file_string(file, names, record.st_name);
        place_symbol(reader, &symbols[i], i + 1, record.st_shndx);
    }
    reader->object->symbols.items = symbols;
    reader->object->symbols.count = count;
}

static void attach_relocations(const Reader *reader, const Elf64_Shdr *header) {
    const ElfMachine *machine = reader->file.machine;
    Span records = elf_file_bytes(&reader->file, header);
    Section *section = find_section(reader, header->sh_info);
    if (!section || records.size == 0)
        return;
    if ((header->sh_type == SHT_RELA) != machine->has_addends || !section->bytes ||
        section->packed.records || records.size % machine->relocation_size != 0)
        elf_corrupt(&reader->file, "a relocation section does not suit its target");
    section->packed = (PackedRelocations){records.data, records.size / machine->relocation_size};
}

/* A group is a word of flags and then its members' numbers. A symbol gives it its name. */
static void attach_group(const Reader *reader, const Elf64_Shdr *header) {
    const Object *object = reader->object;
    Span words = elf_file_bytes(&reader->file, header);
    if (words.size < 4 || header->sh_info - 1 >= object->symbols.count)
        elf_corrupt(&reader->file, "a section group has no name");
    if (!(load_le(words.data, 4) & GRP_COMDAT))
        return;
    const Symbol *signature = &object->symbols.items[header->sh_info - 1];
    Comdat *comdat = ARENA_NEW(&reader->file.job->arena, Comdat);
    *comdat = (Comdat){signature->name, COMDAT_ANY};
    if (signature->type == SYMBOL_SECTION && signature->section < object->sections.count)
        comdat->name = object->sections.items[signature->section].name;
    for (size_t at = 4; at + 4 <= words.size; at += 4) {
        Section *member = find_section(reader, load_le(words.data + at, 4));
        if (member)
            member->comdat = comdat;
    }
}

Object *elf_read_object(Job *job, Span file, const char *path) {
    Reader reader = {elf_open(job, file, path, ET_REL), .object = ARENA_NEW(&job->arena, Object)};
    *reader.object = (Object){
        .format = reader.file.machine->format,
        .path = path,
        .os_abi = file.data[EI_OSABI],
        .abi_version = file.data[EI_ABIVERSION],
    };
    number_sections(&reader);
    read_sections(&reader);
    if (reader.symbol_table)
        read_symbols(&reader);
    for (uint32_t number = 0; number < reader.file.section_count; number++) {
        if (reader.ids[number] != SECTION_ABSOLUTE)
            continue;
        Elf64_Shdr header = elf_file_section(&reader.file, number);
        if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL)
            attach_relocations(&reader, &header);
        else if (header.sh_type == SHT_GROUP)
            attach_group(&reader, &header);
    }
    job_free(job, reader.ids);
    return reader.object;
}

void elf_unpack_relocations(Job *job, const Object *object, const Section *section,
                            Relocation *to) {
    const ElfMachine machine = *elf_machine(object->format);
    const uint8_t *from = section->packed.records;
    const uint64_t size = section->size, symbol_count = object->symbols.count;
    for (size_t left = section->packed.count; left > 0; left--, from += machine.relocation_size) {
        ElfRelocation record = elf_load_relocation(&machine, from);
        if (UNLIKELY(record.type >= machine.type_count || !machine.types[record.type].known))
            report_fatal(job, object->path, "relocation type %u in section %.*s is not supported",
                         record.type, TEXT_ARGS(section->name));
        ElfRelocationType type = machine.types[record.type];
        if (UNLIKELY(record.symbol > symbol_count || record.offset > size ||
                     type.width > size - record.offset))
            elf_corrupt(&(ElfFile){.job = job, .path = object->path},
                        "a relocation is out of bounds");
        if (!machine.has_addends && type.width > 0)
            record.addend =
                sign_extend(load_le(section->bytes + record.offset, type.width), type.width);
        /* The null symbol's number wraps round to NO_SYMBOL. */
        *to++ =
            (Relocation){record.offset, record.addend, record.symbol - 1, type.kind, type.width};
    }
}
