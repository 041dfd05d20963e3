/* The one operation on the object model that is more than reading a field. */
#include "object/object.h"

#include "object/elf/elf.h"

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
