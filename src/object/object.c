/* The operations on the object model that are more than reading a field. */
#include "object/object.h"

#include "base/sort.h"
#include "object/elf/elf.h"

#include <stdlib.h>

Relocations section_relocations(Job *job, const Object *object, const Section *section,
                                Relocations *scratch) {
    if (section->packed.count == 0)
        return section->relocations;
    scratch->count = 0;
    VECTOR_RESERVE(job, scratch, section->packed.count);
    elf_unpack_relocations(job, object, section, scratch->items);
    scratch->count = section->packed.count;
    return *scratch;
}

static int compare_relocations(const void *first, const void *second) {
    const Relocation *a = first;
    const Relocation *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return 0;
}

void sort_relocations_by_offset(Job *job, Relocations *relocations) {
    for (size_t i = 1; i < relocations->count; i++) {
        if (relocations->items[i].offset < relocations->items[i - 1].offset) {
            VECTOR_SORT(job, relocations, compare_relocations);
            return;
        }
    }
}
