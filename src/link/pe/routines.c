#include "link/pe/routines.h"

#include "link/resolve.h"

LinkSymbol *pe_add_routine(Linker *linker, const SuppliedCode *code, Text name,
                           const LinkSymbol *callee) {
    Object *object = supplied_object(linker, code);
    Symbol *routine = rename_supplied_symbol(object, TEXT("routine"), name);
    /* A source for COFF cannot give these, which the map and the symbol table show. */
    routine->type = SYMBOL_FUNCTION;
    routine->size = object->sections.items[routine->section].size - routine->value;
    if (callee)
        rename_supplied_symbol(object, TEXT("callee"), callee->symbol->name);
    const Input *input = add_object(linker, object, NULL);
    return input->symbols[routine - object->symbols.items];
}
