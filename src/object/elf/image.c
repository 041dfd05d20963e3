#include "object/elf/image.h"

typedef struct ElfImageReader {
    ElfFile file;
    ElfImage *image;
    uint64_t tls_start; /* what thread-local symbols count from */
} ElfImageReader;

static void add_section(ElfImageReader *reader, const Elf64_Shdr *header, Text name) {
    Object *object = &reader->image->object;
    Section section = elf_section_of(header);
    section.name = name;
    if (section.type != SECTION_NOBITS)
        section.bytes = elf_file_bytes(&reader->file, header).data;
    reader->image->addresses[object->sections.count] = header->sh_addr;
    VECTOR_PUSH(reader->file.job, &object->sections, section);
}

/* The header that a section would have if it covered the segment's part of the file. */
static Elf64_Shdr as_section(const Elf64_Phdr *segment) {
    Elf64_Shdr header = {
        .sh_type = SHT_PROGBITS,
        .sh_flags = SHF_ALLOC,
        .sh_addr = segment->p_vaddr,
        .sh_offset = segment->p_offset,
        .sh_size = segment->p_filesz,
        .sh_addralign = segment->p_align,
    };
    if (segment->p_flags & PF_W)
        header.sh_flags |= SHF_WRITE;
    if (segment->p_flags & PF_X)
        header.sh_flags |= SHF_EXECINSTR;
    return header;
}

static void read_segment(ElfImageReader *reader, const Elf64_Phdr *segment, unsigned number) {
    const ElfFile *file = &reader->file;
    Elf64_Shdr header = as_section(segment);
    if (segment->p_type == PT_LOAD && file->section_count == 0) {
        add_section(reader, &header, text_format(&file->job->arena, "segment%u", number));
    } else if (segment->p_type == PT_TLS) {
        reader->tls_start = segment->p_vaddr;
    } else if (segment->p_type == PT_INTERP && header.sh_size > 0) {
        Text path = span_text(elf_file_bytes(file, &header));
        reader->image->interpreter = text_before(path, '\0');
    }
}

static void read_segments(ElfImageReader *reader) {
    const ElfFile *file = &reader->file;
    uint64_t start = file->header.e_phoff;
    uint64_t size = ELF_SIZE(file->machine, Phdr);
    if (start > file->contents.size || file->header.e_phnum * size > file->contents.size - start)
        elf_corrupt(file, "the program headers run past the end of the file");
    for (unsigned number = 0; number < file->header.e_phnum; number++) {
        Elf64_Phdr segment =
            elf_load_segment(file->machine, file->contents.data + start + number * size);
        read_segment(reader, &segment, number);
    }
}

/* The null section and the null symbol are left out. */
static void read_symbols(ElfImageReader *reader, const Elf64_Shdr *header) {
    const ElfFile *file = &reader->file;
    Span records = elf_file_bytes(file, header);
    Span names = elf_file_strings(file, header->sh_link);
    size_t size = ELF_SIZE(file->machine, Sym);
    for (size_t at = size; at + size <= records.size; at += size) {
        Elf64_Sym record = elf_load_symbol(file->machine, records.data + at);
        Symbol symbol = elf_symbol_of(&record);
        symbol.name = elf_file_string(file, names, record.st_name);
        if (record.st_shndx != SHN_UNDEF && record.st_shndx < file->section_count)
            symbol.section = record.st_shndx - 1U;
        if (symbol.type == SYMBOL_TLS)
            symbol.value += reader->tls_start;
        VECTOR_PUSH(file->job, &reader->image->object.symbols, symbol);
    }
}

/* GLOB_DAT and JUMP_SLOT have the same numbers on both machines. */
static void read_slots(ElfImageReader *reader, const Elf64_Shdr *header) {
    const ElfMachine *machine = reader->file.machine;
    ElfImage *image = reader->image;
    Span records = elf_file_bytes(&reader->file, header);
    size_t size = machine->relocation_size;
    for (size_t at = 0; at + size <= records.size; at += size) {
        ElfRelocation record = elf_load_relocation(machine, records.data + at);
        ElfSlot slot = {.address = record.offset, .resolver = (uint64_t)record.addend};
        bool is_named = record.type == R_X86_64_GLOB_DAT || record.type == R_X86_64_JUMP_SLOT;
        bool has_resolver = record.type == R_X86_64_IRELATIVE && machine->has_addends;
        if (is_named)
            slot.name = elf_shared_symbol(image->dynamic, record.symbol).symbol.name;
        if (is_named || has_resolver)
            VECTOR_PUSH(reader->file.job, &image->slots, slot);
    }
}

static bool holds_dynamic_relocations(const ElfFile *file, const Elf64_Shdr *header) {
    return header->sh_type == elf_relocation_section_type(file->machine) &&
           (header->sh_flags & SHF_ALLOC);
}

/* .symtab is preferred to .dynsym, and .got.plt to .got. */
static void read_sections(ElfImageReader *reader) {
    const ElfFile *file = &reader->file;
    Span names = elf_file_strings(file, file->names_section);
    Elf64_Shdr symbols = {.sh_type = SHT_NULL};
    uint64_t relocation_bytes = 0; /* bounded, lest many headers name the same records */
    for (uint32_t number = 1; number < file->section_count; number++) {
        Elf64_Shdr header = elf_file_section(file, number);
        Text name = elf_file_string(file, names, header.sh_name);
        add_section(reader, &header, name);
        if (header.sh_type == SHT_SYMTAB ||
            (header.sh_type == SHT_DYNSYM && symbols.sh_type == SHT_NULL))
            symbols = header;
        if (holds_dynamic_relocations(file, &header)) {
            relocation_bytes += header.sh_size;
            if (relocation_bytes > file->contents.size)
                elf_corrupt(file, "its sections overlap");
            read_slots(reader, &header);
        }
        if (text_equal(name, TEXT(".got.plt")) ||
            (text_equal(name, TEXT(".got")) && !reader->image->got))
            reader->image->got = header.sh_addr;
    }
    if (symbols.sh_type != SHT_NULL)
        read_symbols(reader, &symbols);
}

ElfImage *elf_read_image(Job *job, Span file, const char *path, uint16_t type) {
    ElfImage *image = ARENA_NEW(&job->arena, ElfImage);
    ElfImageReader reader = {.file = elf_open(job, file, path, type), .image = image};
    image->object = (Object){.format = reader.file.machine->format, .path = path};
    image->entry = reader.file.header.e_entry;
    image->addresses = ARENA_ARRAY(&job->arena, uint64_t,
                                   MAX(reader.file.section_count, reader.file.header.e_phnum));
    image->dynamic = elf_read_dynamic_tables(&reader.file);
    read_segments(&reader);
    if (reader.file.section_count > 0)
        read_sections(&reader);
    return image;
}
