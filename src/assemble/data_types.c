#include "assemble/data_types.h"

#include "assemble/fragment.h"

static bool makes_data(const Assembler *as, const DataNote *note) {
    const Fragment *fragment = &as->fragments.items[note->fragment];
    if (note->fragment == NO_FRAGMENT)
        return note->item_size > 0;
    return fragment->size > 0 &&
           (fragment->kind != FRAGMENT_PADDING || !padding_jumps(as, fragment));
}

void mark_data_symbols(Assembler *as) {
    SymbolId latest = NO_SYMBOL;
    size_t passed = 0;
    FOR_EACH (const DataNote, note, &as->data_notes) {
        for (; passed < note->labels_before; passed++) {
            SymbolId id = label_at(as, as->introduced.items[passed])->symbol;
            latest = id == NO_SYMBOL ? latest : id;
        }
        Symbol *symbol = latest == NO_SYMBOL ? NULL : &as->object->symbols.items[latest];
        if (symbol && symbol->binding == BINDING_LOCAL && symbol->type == SYMBOL_PLAIN &&
            symbol->section != SECTION_ABSOLUTE && makes_data(as, note)) {
            symbol->type = SYMBOL_DATA;
            symbol->size = note->item_size;
        }
    }
}
