/* What relocations need of the loader. An address as wide as a pointer gets a base relocation, so
 * that the image can be loaded anywhere. A 32-bit address in 64-bit code cannot have one, since the
 * new address might not fit: the image must then stay at a base below 2 GiB. */
#include "base/sort.h"
#include "link/link_errors.h"
#include "link/pe/pe_link.h"

#include <stdlib.h>

/* A program has its address space to itself. A DLL or an EFI image may find its base taken. */
static void require_fixed_base(PeLink *pe, const RelocationSite *site, const char *problem,
                               const char *advice) {
    const AsmLink *options = pe->linker->options;
    bool shares_address_space = pe->is_dll || pe_is_efi(pe);
    bool may_be_fixed =
        shares_address_space ? options->has_base : options->kind == ASM_IMAGE_EXECUTABLE;
    if (may_be_fixed)
        pe->is_fixed = true;
    else
        refuse_site(pe->linker, site, problem, advice);
}

void pe_scan(Linker *linker, const RelocationSite *site) {
    PeLink *pe = pe_link(linker);
    const Relocation *relocation = &site->relocation;
    bool is_absolute =
        relocation->kind == RELOCATE_ABSOLUTE || relocation->kind == RELOCATE_ABSOLUTE_SIGNED;
    if (!site->symbol->chunk) {
        if (relocation->kind == RELOCATE_RELATIVE || relocation->kind == RELOCATE_IMAGE_RELATIVE)
            require_fixed_base(pe, site,
                               "the distance to a fixed address is not known in an image that may "
                               "be loaded anywhere",
                               "load the address into a register, and use that");
    } else if (is_absolute && relocation->width == linker->word_size) {
        VECTOR_PUSH(pe->job, &pe->base_relocations,
                    (BaseRelocation){site->chunk, relocation->offset});
    } else if (is_absolute) {
        require_fixed_base(pe, site,
                           "the address of '%s' may not fit in 32 bits, since this image may be "
                           "loaded anywhere",
                           "use 'lea rax, [rel %s]' for its address and '[rel %s]' for what is "
                           "there; 'default rel' does the second for a whole file");
    }
}

/* The table */

static int compare_rvas(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

void pe_sort_rvas(Job *job, uint32_t *rvas, size_t count) {
    sort_items(job, rvas, count, sizeof *rvas, compare_rvas);
}

/* Appends a block for the page of the first address, and returns how many are on that page. */
static size_t append_block(PeLink *pe, Bytes *table, const uint32_t *rvas, size_t count) {
    unsigned type = pe->is_64_bit ? IMAGE_REL_BASED_DIR64 : IMAGE_REL_BASED_HIGHLOW;
    uint32_t page = rvas[0] - rvas[0] % PE_PAGE_SIZE;
    size_t start = table->count;
    bytes_append_zeros(pe->job, table, sizeof(PeBaseRelocationBlock));
    size_t done = 0;
    for (; done < count && rvas[done] - page < PE_PAGE_SIZE; done++) {
        unsigned entry = type << PE_BASE_RELOCATION_TYPE_SHIFT | (rvas[done] - page);
        bytes_append_le(pe->job, table, entry, sizeof(Le16));
    }
    bytes_pad_to_multiple(pe->job, table, sizeof(Le32));
    PeBaseRelocationBlock header = {.page = to_le32(page), .size = to_le32(table->count - start)};
    memcpy(table->items + start, &header, sizeof header);
    return done;
}

Span pe_base_relocations(PeLink *pe) {
    size_t count = pe->base_relocations.count;
    if (pe->is_fixed || count == 0)
        return (Span){0};
    uint32_t *rvas = ARENA_ARRAY(&pe->job->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        BaseRelocation place = pe->base_relocations.items[i];
        /* A chunk's address is still its offset in its output section. */
        rvas[i] = pe_rva(pe, place.chunk->output->address + place.chunk->address + place.offset);
    }
    pe_sort_rvas(pe->job, rvas, count);
    Bytes table = {0};
    size_t done = 0;
    while (done < count)
        done += append_block(pe, &table, rvas + done, count - done);
    return bytes_span(&table);
}
