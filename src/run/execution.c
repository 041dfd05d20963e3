#include "run/execution.h"

#include "base/escape.h"

void list_regions(Execution *execution) {
    execution->machine->kind->list_regions(execution->machine, &execution->regions);
}

Execution *execution_new(Machine *machine, const PlacedProgram *placed, const AsmLink *link,
                         uint64_t flat_bias) {
    Job *job = machine->job;
    Execution *execution = ARENA_NEW(&job->arena, Execution);
    *execution = (Execution){.job = job, .machine = machine, .scratch = arena_new(job)};
    if (machine->bits > 16)
        execution->convention = convention_of(target_of(placed->format));
    list_regions(execution);
    uint64_t bias = bias_of_program(execution, placed->image, flat_bias);
    execution->program = program_new(job, placed, link, bias);
    return execution;
}

Text say(Execution *execution, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text text = text_format_list(&execution->scratch, format, arguments);
    va_end(arguments);
    return text;
}

Text add_word(Execution *execution, Text words, const char *gap, Text word) {
    const Text parts[] = {words, text_of(words.length > 0 ? gap : ""), word};
    return text_join(&execution->scratch, parts, COUNT_OF(parts));
}

const MemoryRegion *region_at(const Execution *execution, uint64_t address) {
    FOR_EACH (const MemoryRegion, region, &execution->regions)
        if (address >= region->start && address < region->end)
            return region;
    return NULL;
}

/* Of several names for one function, the shortest is the one that programs use. */
static Text library_function_at(Execution *execution, uint64_t address) {
    const LoadedModule *module = module_at(execution, address);
    Text best = TEXT("");
    if (!module)
        return best;
    FOR_EACH (const ModuleSymbol, symbol, &module->symbols) {
        bool holds_address = address - symbol->address < symbol->size;
        bool is_shorter = best.length == 0 || symbol->name.length < best.length;
        if (symbol->is_function && holds_address && is_shorter)
            best = symbol->name;
    }
    return printable(execution->job, best);
}

Text function_name_at(Execution *execution, uint64_t address) {
    const ProgramSymbol *function = program_function_at(execution->program, address);
    return function ? function->name : library_function_at(execution, address);
}

/* The C library's buffer */

static uint64_t find_in_module(const LoadedModule *module, Text name) {
    if (!module)
        return NO_ADDRESS;
    FOR_EACH (const ModuleSymbol, symbol, &module->symbols)
        if (text_equal(symbol->name, name))
            return symbol->address;
    return NO_ADDRESS;
}

uint64_t find_standard_output(Execution *execution) {
    FOR_EACH (const MemoryRegion, region, &execution->regions) {
        bool is_c_library = region->path && strncmp(path_name(region->path), "libc.", 5) == 0;
        if (!region->is_executable || (region->kind != REGION_PROGRAM && !is_c_library))
            continue;
        const LoadedModule *module = module_at(execution, region->start);
        uint64_t stream = find_in_module(module, TEXT("_IO_2_1_stdout_"));
        if (stream != NO_ADDRESS)
            return stream;
    }
    return NO_ADDRESS;
}

/* These two members of a FILE cannot move, since putc_unlocked compiles them into programs. */
AddressRange buffered_output(Execution *execution, uint64_t stream) {
    enum { WRITE_BASE = 4, WRITE_POINTER = 5, LARGEST_BUFFER = 1 << 20 };
    Machine *machine = execution->machine;
    uint64_t word_size = machine_word_size(machine);
    uint64_t start, end;
    if (stream == NO_ADDRESS ||
        !machine_read_word(machine, stream + WRITE_BASE * word_size, &start) ||
        !machine_read_word(machine, stream + WRITE_POINTER * word_size, &end) ||
        end - start > LARGEST_BUFFER)
        return (AddressRange){0};
    return (AddressRange){start, end - start};
}
