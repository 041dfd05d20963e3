/* Gives the output sections their addresses and their places in the file.
 *
 * The kernel maps segments, not sections: runs of pages with one set of permissions. A page of the
 * file can be mapped only at an address with the same offset in its page, which is what ties the
 * two together. Code gets pages to itself, so that no data is ever executable.
 *
 *     headers, loader's tables | code | read-only data | TLS, RELRO | data, bss */
#include "base/diagnostic.h"
#include "link/elf/elf_link.h"
#include "link/layout.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BASE_64 = 0x400000, BASE_32 = 0x8048000, LOWEST_MAPPABLE = 0x10000, MOST_SEGMENTS = 64 };

typedef struct Cursor {
    ElfLink *elf;
    uint64_t page; /* addresses and file offsets agree modulo this */
    uint64_t address, offset;
    bool is_open;  /* the last segment can take more */
    bool is_relro; /* the last segment is */
    Elf64_Phdr relro;
} Cursor;

const AsmSectionStart *elf_section_start(const ElfLink *elf, Text name) {
    for (size_t i = elf->options->section_start_count; i-- > 0;)
        if (text_equal(text_of(elf->options->section_starts[i].section), name))
            return &elf->options->section_starts[i];
    return NULL;
}

static uint32_t permissions(const OutputSection *output) {
    uint32_t flags = output->section.flags;
    return PF_R | ((flags & SECTION_WRITE) || output->rank >= RANK_TLS_DATA ? PF_W : 0) |
           ((flags & SECTION_EXECUTE) ? PF_X : 0);
}

static void open_segment(Cursor *cursor, uint32_t flags) {
    cursor->offset += (cursor->address - cursor->offset) & (cursor->page - 1);
    VECTOR_PUSH(cursor->elf->job, &cursor->elf->segments,
                (Elf64_Phdr){PT_LOAD, flags, cursor->offset, cursor->address, cursor->address,
                             .p_align = cursor->page});
    cursor->is_open = true;
}

/* The last page of one segment and the first of the next may be one page of the file. */
static void close_unless_alike(Cursor *cursor, uint32_t flags, bool is_relro) {
    if (!cursor->is_open)
        return;
    const Elf64_Phdr *last = &VECTOR_LAST(&cursor->elf->segments);
    if (last->p_flags == flags && cursor->is_relro == is_relro)
        return;
    uint64_t page = MAX(cursor->elf->options->page_size, SMALLEST_PAGE);
    bool shares_page = !((last->p_flags | flags) & PF_X);
    cursor->address = align_up(cursor->address, page) + (shares_page ? cursor->offset % page : 0);
    cursor->is_open = false;
}

static void add_to_segment(Cursor *cursor, OutputSection *output) {
    ElfLink *elf = cursor->elf;
    bool is_relro =
        !elf->options->no_relro && output->rank >= RANK_TLS_DATA && output->rank <= RANK_RELRO;
    close_unless_alike(cursor, permissions(output), is_relro);
    output->address = cursor->address = align_up(cursor->address, output->section.alignment);
    if (!cursor->is_open)
        open_segment(cursor, permissions(output));
    Elf64_Phdr *segment = &VECTOR_LAST(&elf->segments);
    output->file_offset = segment->p_offset + (output->address - segment->p_vaddr);
    cursor->address += output->section.size;
    segment->p_memsz = cursor->address - segment->p_vaddr;
    if (output->section.type != SECTION_NOBITS)
        segment->p_filesz = segment->p_memsz;
    cursor->offset = segment->p_offset + segment->p_filesz;
    cursor->is_relro = is_relro;
    if (is_relro)
        cursor->relro = *segment;
}

/* .tbss is only a size: each thread gets its own, and the next section lies over it. */
static void lay_out_loaded(Cursor *cursor, OutputSection *output) {
    const AsmSectionStart *start = elf_section_start(cursor->elf, output->section.name);
    if (start) {
        cursor->address = start->address;
        cursor->is_open = false;
    }
    if (output->section.size > 0 && output->rank != RANK_TLS_BSS) {
        add_to_segment(cursor, output);
        return;
    }
    output->address = output->rank == RANK_TLS_BSS
                          ? align_up(cursor->address, output->section.alignment)
                          : cursor->address;
    output->file_offset = cursor->offset + (output->address - cursor->address);
}

static void check_reach(const ElfLink *elf, const OutputSection *output) {
    uint64_t limit = elf->machine->wide ? UINT64_MAX : (uint64_t)1 << 32;
    uint64_t end = MAX(output->address, output->file_offset) + output->section.size;
    if (end > limit || end < output->section.size || output->file_offset > INT64_MAX / 2)
        report_fatal(elf->job, NULL, "section %.*s does not fit in the %u-bit address space",
                     TEXT_ARGS(output->section.name), 8U * elf->machine->word_size);
}

static Elf64_Phdr segment_of(uint32_t type, const OutputSection *output) {
    const Section *section = &output->section;
    return (Elf64_Phdr){type,
                        permissions(output),
                        output->file_offset,
                        output->address,
                        output->address,
                        section->type == SECTION_NOBITS ? 0 : section->size,
                        section->size,
                        section->alignment};
}

static void add_table_segment(ElfLink *elf, uint32_t type, TableId table) {
    if (elf->tables[table]->output)
        VECTOR_PUSH(elf->job, &elf->segments, segment_of(type, elf->tables[table]->output));
}

static OutputSection *tls_section(const ElfLink *elf, Text name) {
    OutputSection *output = find_output_section(elf->linker, name);
    return output && output->section.size > 0 && (output->section.flags & SECTION_TLS) ? output
                                                                                       : NULL;
}

/* A thread's copy is aligned as a whole, and ends at the thread pointer. */
static void align_tls(ElfLink *elf) {
    OutputSection *data = tls_section(elf, TEXT(".tdata")), *bss = tls_section(elf, TEXT(".tbss"));
    if (data && bss)
        data->section.alignment = MAX(data->section.alignment, bss->section.alignment);
}

static void add_tls_segment(ElfLink *elf) {
    const OutputSection *data = tls_section(elf, TEXT(".tdata")),
                        *bss = tls_section(elf, TEXT(".tbss"));
    if (!data && !bss)
        return;
    Elf64_Phdr segment = segment_of(PT_TLS, data ? data : bss);
    segment.p_flags = PF_R;
    if (bss)
        segment.p_memsz = bss->address + bss->section.size - segment.p_vaddr;
    VECTOR_PUSH(elf->job, &elf->segments, segment);
    elf->linker->tls_start = segment.p_vaddr;
    elf->linker->thread_pointer = segment.p_vaddr + align_up(segment.p_memsz, segment.p_align);
}

static void add_other_segments(ElfLink *elf, Elf64_Phdr relro) {
    add_table_segment(elf, PT_INTERP, TABLE_INTERPRETER);
    add_table_segment(elf, PT_DYNAMIC, TABLE_DYNAMIC);
    FOR_EACH (OutputSection *, output, &elf->linker->sections)
        if ((*output)->section.type == SECTION_NOTE && (*output)->section.size > 0 &&
            (*output)->rank != RANK_UNLOADED)
            VECTOR_PUSH(elf->job, &elf->segments, segment_of(PT_NOTE, *output));
    add_tls_segment(elf);
    add_table_segment(elf, PT_GNU_EH_FRAME, TABLE_UNWIND_INDEX);
    AsmChoice choice = elf->options->executable_stack;
    bool runs_stack = choice == ASM_DEFAULT ? elf->has_executable_stack : choice == ASM_YES;
    VECTOR_PUSH(elf->job, &elf->segments,
                (Elf64_Phdr){PT_GNU_STACK, PF_R | PF_W | (runs_stack ? PF_X : 0), .p_align = 16});
    if (relro.p_memsz == 0)
        return;
    relro.p_type = PT_GNU_RELRO;
    relro.p_flags = PF_R;
    relro.p_memsz = align_up(relro.p_vaddr + relro.p_memsz, SMALLEST_PAGE) - relro.p_vaddr;
    relro.p_align = 1;
    VECTOR_PUSH(elf->job, &elf->segments, relro);
}

/* The loader honours a section's alignment in a movable image only if its segment has it too. */
static uint64_t segment_alignment(const ElfLink *elf) {
    uint64_t alignment = MAX(elf->options->page_size, SMALLEST_PAGE);
    FOR_EACH (OutputSection *, output, &elf->linker->sections)
        if (elf->is_pic && (*output)->rank != RANK_UNLOADED)
            alignment = MAX(alignment, (*output)->section.alignment);
    return alignment;
}

/* The C library reads the headers in memory. With -Ttext they go on the page before, if there can
 * be one. Returns false if they are not to be loaded. */
static bool choose_base(ElfLink *elf, uint64_t page) {
    Linker *linker = elf->linker;
    const AsmSectionStart *text = elf_section_start(elf, TEXT(".text"));
    if (linker->options->has_base || !text) {
        uint64_t usual = elf->is_pic ? 0 : elf->machine->wide ? BASE_64 : BASE_32;
        linker->base = align_up(linker->options->has_base ? linker->options->base : usual, page);
        return true;
    }
    bool has_room = text->address >= (elf->is_pic ? 0 : LOWEST_MAPPABLE) + page;
    linker->base = (text->address & ~(page - 1)) - (has_room ? page : 0);
    if (!has_room && elf->is_dynamic)
        report_fatal(elf->job, NULL,
                     "-Ttext leaves no room for the headers, which the loader needs");
    return has_room;
}

/* Returns the size of the file so far. */
static uint64_t try_layout(ElfLink *elf, size_t segment_count) {
    bool wide = elf->machine->wide;
    uint64_t first = ELF_SIZE(wide, Ehdr), size = segment_count * ELF_SIZE(wide, Phdr);
    Cursor cursor = {.elf = elf, .page = segment_alignment(elf)};
    bool loads_headers = choose_base(elf, cursor.page);
    uint64_t base = cursor.address = elf->linker->base;
    elf->segments.count = 0;
    if (elf->interpreter)
        VECTOR_PUSH(elf->job, &elf->segments,
                    (Elf64_Phdr){PT_PHDR, PF_R, first, base + first, base + first, size, size,
                                 elf->machine->word_size});
    if (loads_headers) {
        open_segment(&cursor, PF_R);
        VECTOR_LAST(&elf->segments).p_filesz = VECTOR_LAST(&elf->segments).p_memsz = first + size;
        cursor.address += first + size;
    }
    cursor.offset = first + size;
    FOR_EACH (OutputSection *, place, &elf->linker->sections) {
        OutputSection *output = *place;
        if (output->rank != RANK_UNLOADED) {
            lay_out_loaded(&cursor, output);
        } else {
            output->file_offset =
                align_up(cursor.offset, MIN(output->section.alignment, SMALLEST_PAGE));
            cursor.offset = output->file_offset +
                            (output->section.type == SECTION_NOBITS ? 0 : output->section.size);
        }
        check_reach(elf, output);
    }
    add_other_segments(elf, cursor.relro);
    return cursor.offset;
}

/* The gABI wants PT_PHDR and PT_INTERP first, and the loaded segments in order of address. */
static int compare_segments(const void *first, const void *second) {
    const Elf64_Phdr *a = first, *b = second;
    uint64_t x = a->p_type == PT_PHDR ? 0 : a->p_type == PT_INTERP ? 1 : 2 + (uint64_t)a->p_type;
    uint64_t y = b->p_type == PT_PHDR ? 0 : b->p_type == PT_INTERP ? 1 : 2 + (uint64_t)b->p_type;
    return x != y ? (x > y) - (x < y) : (a->p_vaddr > b->p_vaddr) - (a->p_vaddr < b->p_vaddr);
}

static void check_overlaps(ElfLink *elf) {
    for (size_t i = 1; i < elf->segments.count; i++) {
        const Elf64_Phdr *low = &elf->segments.items[i - 1], *high = low + 1;
        if (low->p_type == PT_LOAD && high->p_type == PT_LOAD &&
            low->p_vaddr + low->p_memsz > high->p_vaddr)
            report_fatal(elf->job, NULL,
                         "the sections at 0x%" PRIx64 " and at 0x%" PRIx64
                         " overlap; give them addresses further apart",
                         low->p_vaddr, high->p_vaddr);
    }
}

/* The segments' headers come before what they describe, so a first try counts them. */
void elf_lay_out_segments(ElfLink *elf) {
    align_tls(elf);
    try_layout(elf, 0);
    if (elf->segments.count > MOST_SEGMENTS)
        report_fatal(elf->job, NULL, "the output would have more than %d segments", MOST_SEGMENTS);
    uint64_t size = try_layout(elf, elf->segments.count);
    qsort(elf->segments.items, elf->segments.count, sizeof(Elf64_Phdr), compare_segments);
    check_overlaps(elf);
    elf->section_headers_offset = align_up(size, elf->machine->word_size);
    elf->linker->image_size =
        elf->section_headers_offset + elf->section_count * ELF_SIZE(elf->machine->wide, Shdr);
}

/* A flat binary is memory as it is to be, from the first section to the last that has contents. */
void elf_lay_out_flat(ElfLink *elf) {
    Linker *linker = elf->linker;
    uint64_t address = linker->options->base, lowest = UINT64_MAX, end = 0;
    FOR_EACH (OutputSection *, place, &linker->sections) {
        OutputSection *output = *place;
        const AsmSectionStart *start = elf_section_start(elf, output->section.name);
        output->address = align_up(start ? start->address : address, output->section.alignment);
        address = output->address + output->section.size;
        check_reach(elf, output);
        if (output->section.size == 0)
            continue;
        VECTOR_PUSH(elf->job, &elf->segments, segment_of(PT_LOAD, output));
        if (output->section.type != SECTION_NOBITS) {
            lowest = MIN(lowest, output->address);
            end = MAX(end, address);
        }
    }
    if (end == 0)
        report_fatal(elf->job, NULL, "the flat binary would be empty");
    qsort(elf->segments.items, elf->segments.count, sizeof(Elf64_Phdr), compare_segments);
    check_overlaps(elf);
    FOR_EACH (OutputSection *, output, &linker->sections)
        (*output)->file_offset = (*output)->address - lowest;
    linker->base = lowest;
    linker->image_size = end - lowest;
}
