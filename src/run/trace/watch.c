/* A library runs unseen, but nearly all that it writes for its caller is at the addresses that it
 * was given. Some bytes at each are copied before the call, and compared after it. */
#include "run/trace/tracer.h"

enum { MOST_WATCHED_IN_VARIABLE = 4096, MOST_WATCHED_ELSEWHERE = 256 };

static bool is_on_stack(const Tracer *tracer, uint64_t address) {
    return address >= linear_sp(tracer->machine->cpu) &&
           address < tracer->machine->first_stack_pointer;
}

static void watch_address(Tracer *tracer, uint64_t address, DataItem item, MemoryWatch *watch) {
    for (size_t i = 0; i < watch->count; i++)
        if (watch->items[i].address == address)
            return;
    const ProgramSymbol *variable = program_variable_at(tracer->program, address);
    size_t size = MOST_WATCHED_ELSEWHERE;
    if (variable)
        size = (size_t)MIN(variable->address + variable->size - address, MOST_WATCHED_IN_VARIABLE);
    if (item == ITEM_NONE)
        item = variable ? variable->item : ITEM_BYTE;
    size = MAX(size, data_item_size(item));
    uint8_t *copy = arena_allocate(&tracer->execution->scratch, size);
    Span before = {copy, machine_read(tracer->machine, address, copy, size)};
    watch->items[watch->count++] = (WatchedMemory){address, before, item};
}

/* Anything else that a plain pointer leads to is the library's own business. */
static void watch_if_own(Tracer *tracer, uint64_t address, MemoryWatch *watch) {
    const ProgramSymbol *variable = program_variable_at(tracer->program, address);
    if ((variable && variable->is_own) || is_on_stack(tracer, address))
        watch_address(tracer, address, ITEM_NONE, watch);
}

void watch_arguments(Tracer *tracer, const DescribedCall *call, MemoryWatch *watch) {
    watch->count = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        const LiveArgument *argument = &call->arguments[i];
        if (argument->parameter.type == TYPE_DESTINATION)
            watch_address(tracer, argument->value, argument->stored_item, watch);
        else if (argument->parameter.type == TYPE_POINTER)
            watch_if_own(tracer, argument->value, watch);
    }
}

/* It ends where another starts, so that no change is shown twice. */
static size_t own_size(const MemoryWatch *watch, const WatchedMemory *watched) {
    size_t size = watched->before.size;
    for (size_t i = 0; i < watch->count; i++)
        if (watch->items[i].address > watched->address)
            size = (size_t)MIN(size, watch->items[i].address - watched->address);
    return size;
}

void note_watched_changes(Tracer *tracer, const MemoryWatch *watch) {
    for (size_t i = 0; i < watch->count; i++) {
        const WatchedMemory *watched = &watch->items[i];
        uint8_t after[MOST_WATCHED_IN_VARIABLE];
        size_t end =
            machine_read(tracer->machine, watched->address, after, own_size(watch, watched));
        while (end > 0 && after[end - 1] == watched->before.data[end - 1])
            end--;
        if (end == 0)
            continue;
        unsigned item_size = data_item_size(watched->item);
        AddressRange range = {watched->address, (end + item_size - 1) / item_size * item_size};
        note_memory(tracer, range, name_of_memory(tracer, range.start),
                    show_memory(tracer->execution, range, watched->item, NUMBER_ANY));
    }
}
