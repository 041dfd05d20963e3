/* ELF relocatable objects, for x86-64, x32 and i386. */
#ifndef OBJECT_ELF_ELF_H
#define OBJECT_ELF_ELF_H

#include "object/object.h"

/* Whether the format has a relocation type for this kind and width of field. */
bool elf_can_relocate(AsmFormat format, RelocationKind kind, unsigned width);

/* Every relocation must be one that elf_can_relocate allows. The pieces point into the object. */
Pieces elf_write_object(Job *job, const Object *object);

#endif
