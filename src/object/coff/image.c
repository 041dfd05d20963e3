/* Reads a PE image: its headers, and the tables of what it exports and imports. */
#include "object/coff/image.h"

/* PE32+ widens five fields and drops one, so only the base and the last fields move. */
static void read_optional_header(PeImage *image) {
    const CoffFile *file = &image->file;
    Span header = file->optional_header;
    bool wide = file->format == ASM_FORMAT_WIN64;
    size_t directories = pe_directories_offset(wide);
    if (header.size < directories || load_le(header.data, 2) != (wide ? PE_MAGIC_64 : PE_MAGIC_32))
        coff_corrupt(file, "the optional header is malformed");
    image->entry = (uint32_t)load_le(header.data + 16, 4);
    image->base = wide ? load_le(header.data + 24, 8) : load_le(header.data + 28, 4);
    image->size = (uint32_t)load_le(header.data + 56, 4);
    image->subsystem = (uint16_t)load_le(header.data + 68, 2);
    image->dll_characteristics = (uint16_t)load_le(header.data + 70, 2);
    uint64_t count =
        MIN(load_le(header.data + directories - 4, 4), (header.size - directories) / 8);
    for (size_t i = 0; i < count && i < PE_DIRECTORY_COUNT; i++) {
        const uint8_t *entry = header.data + directories + 8 * i;
        image->directories[i] =
            (PeDirectory){(uint32_t)load_le(entry, 4), (uint32_t)load_le(entry + 4, 4)};
    }
}

PeImage *pe_read_image(Job *job, Span contents, const char *path) {
    PeImage *image = ARENA_NEW(&job->arena, PeImage);
    image->file = coff_open(job, contents, path, true);
    read_optional_header(image);
    for (uint32_t number = 0; number < image->file.section_count; number++) {
        CoffSection section = coff_file_section(&image->file, number);
        coff_file_part(&image->file, section.offset, section.size, "a section");
        if (number > 0 && section.address < VECTOR_LAST(&image->sections).address)
            coff_corrupt(&image->file, "the sections are out of order");
        VECTOR_PUSH(job, &image->sections, section);
    }
    return image;
}

const CoffSection *pe_section_at(const PeImage *image, uint64_t address) {
    size_t low = 0, high = image->sections.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (image->sections.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    const CoffSection *section = &image->sections.items[low - 1];
    return address - section->address < MAX(section->size, section->virtual_size) ? section : NULL;
}

Span pe_bytes_at(const PeImage *image, uint64_t address, uint64_t least) {
    const CoffSection *section = pe_section_at(image, address);
    if (!section || address - section->address + least > section->size)
        coff_corrupt(&image->file, "a table lies outside the sections");
    uint64_t skipped = address - section->address;
    return (Span){image->file.contents.data + section->offset + skipped, section->size - skipped};
}

static Text text_at(const PeImage *image, uint64_t address) {
    return coff_padded_text(pe_bytes_at(image, address, 1));
}

/* The table whose address is in `field`. An empty one need not be anywhere. */
static const uint8_t *table_at(const PeImage *image, const uint8_t *field, uint64_t size) {
    return size ? pe_bytes_at(image, load_le(field, 4), size).data : NULL;
}

/* An address inside the export table is that of a name to forward to. */
static PeExport export_at(const PeImage *image, uint64_t address, uint64_t ordinal) {
    PeDirectory table = image->directories[PE_EXPORTS];
    bool is_forwarded = address - table.address < table.size;
    return (PeExport){TEXT(""), is_forwarded ? text_at(image, address) : TEXT(""),
                      (uint32_t)address, (uint32_t)ordinal};
}

/* Addresses are indexed by ordinal. Two more tables pair each name with such an index. */
PeExports pe_read_exports(const PeImage *image) {
    Job *job = image->file.job;
    PeExports exports = {TEXT(""), {0}};
    uint32_t start = image->directories[PE_EXPORTS].address;
    if (start == 0)
        return exports;
    const uint8_t *header = pe_bytes_at(image, start, PE_EXPORT_HEADER_SIZE).data;
    exports.dll = text_at(image, load_le(header + 12, 4));
    uint64_t first = load_le(header + 16, 4), count = load_le(header + 20, 4);
    uint64_t name_count = load_le(header + 24, 4);
    const uint8_t *addresses = table_at(image, header + 28, 4 * count);
    const uint8_t *names = table_at(image, header + 32, 4 * name_count);
    const uint8_t *indices = table_at(image, header + 36, 2 * name_count);
    bool *is_named = ARENA_ARRAY(&job->arena, bool, count);
    for (size_t i = 0; i < name_count; i++) {
        uint64_t index = load_le(indices + 2 * i, 2);
        if (index >= count)
            coff_corrupt(&image->file, "an export's ordinal is out of range");
        PeExport export = export_at(image, load_le(addresses + 4 * index, 4), first + index);
        export.name = text_at(image, load_le(names + 4 * i, 4));
        is_named[index] = true;
        VECTOR_PUSH(job, &exports.list, export);
    }
    for (size_t index = 0; index < count; index++) {
        uint64_t address = load_le(addresses + 4 * index, 4);
        if (address != 0 && !is_named[index])
            VECTOR_PUSH(job, &exports.list, export_at(image, address, first + index));
    }
    return exports;
}

/* An entry is an ordinal if its top bit is set, or else the address of a hint and a name. */
static void read_imports_from(const PeImage *image, const uint8_t *descriptor,
                              PeImportSlots *slots) {
    size_t width = image->file.format == ASM_FORMAT_WIN64 ? 8 : 4;
    Text dll = text_at(image, load_le(descriptor + 12, 4));
    uint64_t lookup = load_le(descriptor, 4), first_slot = load_le(descriptor + 16, 4);
    for (uint64_t at = 0;; at += width) {
        Span field = pe_bytes_at(image, (lookup ? lookup : first_slot) + at, width);
        uint64_t entry = load_le(field.data, width);
        if (entry == 0)
            return;
        if (slots->count * width > image->file.contents.size)
            coff_corrupt(&image->file, "the import tables overlap");
        bool by_ordinal = sign_extend(entry, width) < 0;
        CoffImport import = {TEXT(""), dll, by_ordinal ? TEXT("") : text_at(image, entry + 2),
                             .ordinal = by_ordinal ? (uint16_t)entry : 0};
        VECTOR_PUSH(image->file.job, slots, (PeImportSlot){import, (uint32_t)(first_slot + at)});
    }
}

PeImportSlots pe_read_imports(const PeImage *image) {
    PeImportSlots slots = {0};
    for (uint64_t at = image->directories[PE_IMPORTS].address; at != 0;
         at += PE_IMPORT_DESCRIPTOR_SIZE) {
        const uint8_t *descriptor = pe_bytes_at(image, at, PE_IMPORT_DESCRIPTOR_SIZE).data;
        if (load_le(descriptor + 12, 4) == 0)
            break;
        read_imports_from(image, descriptor, &slots);
    }
    return slots;
}
