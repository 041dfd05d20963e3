/* There is one list of wanted symbols, in the order that they came to be wanted, and each library
 * remembers how far down it has been. So no library is asked for a symbol twice, however often a
 * group goes round, and the cost follows what the program uses rather than what libraries hold. */
#include "link/search.h"

void want_symbol(Linker *linker, LinkSymbol *symbol) {
    Wanted wanted = {symbol, ++linker->wanted_serial, text_hash(symbol->symbol->name)};
    for (size_t i = 0; i < linker->residents.count && symbol->state == STATE_UNDEFINED; i++)
        linker->residents.items[i]->provide(linker, linker->residents.items[i], wanted);
    if (symbol->state == STATE_UNDEFINED)
        VECTOR_PUSH(linker->job, &linker->wanted, wanted);
}

/* The list grows at its end as members are loaded, and closes up over what has been found. */
static void search(Linker *linker, Library *library) {
    if (library->searched == linker->wanted_serial)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < linker->wanted.count; i++) {
        Wanted wanted = linker->wanted.items[i];
        if (wanted.serial > library->searched && wanted.symbol->state == STATE_UNDEFINED)
            library->provide(linker, library, wanted);
        if (wanted.symbol->state == STATE_UNDEFINED)
            linker->wanted.items[kept++] = wanted;
    }
    linker->wanted.count = kept;
    library->searched = linker->wanted_serial;
}

void add_library(Linker *linker, Library *library) {
    VECTOR_PUSH(linker->job, &linker->libraries, library);
    search(linker, library);
}

static void search_from(Linker *linker, size_t first) {
    uint32_t serial;
    do {
        serial = linker->wanted_serial;
        for (size_t i = first; i < linker->libraries.count; i++)
            search(linker, linker->libraries.items[i]);
    } while (serial != linker->wanted_serial);
}

void start_group(Linker *linker) {
    VECTOR_PUSH(linker->job, &linker->groups, linker->libraries.count);
}

void end_group(Linker *linker) {
    if (linker->groups.count > 0)
        search_from(linker, linker->groups.items[--linker->groups.count]);
}

void search_all_libraries(Linker *linker) {
    search_from(linker, 0);
}

bool is_anything_wanted(const Linker *linker) {
    FOR_EACH (const Wanted, wanted, &linker->wanted)
        if (wanted->symbol->state == STATE_UNDEFINED)
            return true;
    return false;
}
