/* With -g, NASM marks a local ELF symbol as data, of the size of one item, if a line of data comes
 * before the next symbol. Whether an alignment is such a line is known only after layout, so the
 * lines are noted as they pass and the symbols marked at the end. */
#include "core/object.h"
#include "core/padding.h"

void core_note_data(Core *core, unsigned item_size) {
    if (core->options.symbol_detail == SYMBOLS_MARKED_AS_BY_NASM)
        VECTOR_PUSH(core->job, &core->data_notes,
                    (DataNote){(uint32_t)core->introduced.count, NO_FRAGMENT, item_size});
}

static bool makes_data(const Core *core, const DataNote *note) {
    if (note->fragment == NO_FRAGMENT)
        return note->item_size > 0;
    const Fragment *fragment = fragment_by_id(core, note->fragment);
    if (fragment->kind == FRAGMENT_PADDING && padding_jumps(core, fragment))
        return false;
    return fragment->size > 0;
}

static bool may_be_marked(const Symbol *symbol) {
    return symbol->binding == BINDING_LOCAL && symbol->type == SYMBOL_PLAIN &&
           symbol->section != SECTION_ABSOLUTE;
}

void mark_data_symbols(Core *core) {
    Symbol *latest = NULL;
    size_t labels_passed = 0;
    FOR_EACH (const DataNote, note, &core->data_notes) {
        for (; labels_passed < note->labels_before; labels_passed++) {
            SymbolId id = label_by_id(core, core->introduced.items[labels_passed])->symbol;
            if (id != NO_SYMBOL)
                latest = &core->object->symbols.items[id];
        }
        if (latest && may_be_marked(latest) && makes_data(core, note)) {
            latest->type = SYMBOL_DATA;
            latest->size = note->item_size;
        }
    }
}
