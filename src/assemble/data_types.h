/* With -g, NASM marks a local ELF symbol as data, of the size of one item, if a db, a resb or their
 * kin comes before the next symbol. Whether `align` is such a line is known only after layout, so
 * the lines are noted as they pass and the symbols marked at the end. */
#ifndef ASSEMBLE_DATA_TYPES_H
#define ASSEMBLE_DATA_TYPES_H

#include "assemble/state.h"

/* `fragment` is one that must not come out empty, or NO_FRAGMENT. */
static inline void note_data(Assembler *as, unsigned item_size, FragmentId fragment) {
    if (UNLIKELY(as->request->source.debug_information))
        VECTOR_PUSH(as->job, &as->data_notes,
                    (DataNote){(uint32_t)as->introduced.count, fragment, item_size});
}

void mark_data_symbols(Assembler *as);

#endif
