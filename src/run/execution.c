/* The modules of a running program are read only when a question leads to one. */
#include "run/execution.h"

#include "base/escape.h"

static const MemoryRegion *first_region_of_kind(const Execution *execution, RegionKind kind) {
    FOR_EACH (const MemoryRegion, region, &execution->regions)
        if (region->kind == kind)
            return region;
    return NULL;
}

/* A file that can be loaded anywhere counts its addresses from its start. */
static uint64_t bias_of(Span file, uint64_t start) {
    AsmFormat format;
    uint16_t type;
    return elf_identify(file, &format, &type) && type == ET_DYN ? start : 0;
}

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
    const MemoryRegion *first = first_region_of_kind(execution, REGION_PROGRAM);
    uint64_t bias = first ? bias_of(placed->image, first->start) : flat_bias;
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

/* Modules */

/* The regions of one file follow the one that has its first byte. */
static const MemoryRegion *first_region_of_file(const Execution *execution,
                                                const MemoryRegion *region) {
    if (region->kind == REGION_PROGRAM)
        return first_region_of_kind(execution, REGION_PROGRAM);
    while (region->file_offset > 0 && region > execution->regions.items)
        region--;
    return region;
}

/* The kernel's own library has no file, but is whole in memory. */
static Span module_contents(Execution *execution, const MemoryRegion *first) {
    if (first->kind == REGION_PROGRAM)
        return execution->program->placed->image;
    File file = {0};
    if (first->path) {
        if (file_identify(first->path, &file.id))
            file_read(execution->job, first->path, &file);
        return file.contents;
    }
    size_t size = (size_t)(first->end - first->start);
    uint8_t *copy = job_resize(execution->job, NULL, size);
    return (Span){copy, machine_read(execution->machine, first->start, copy, size)};
}

static const FrameTable *read_frame_table(Execution *execution, const LoadedModule *module) {
    const Object *object = &module->image->object;
    for (SectionId id = 0; id < object->sections.count; id++) {
        const Section *section = &object->sections.items[id];
        if (section->bytes && text_equal(section->name, TEXT(".eh_frame")))
            return dwarf_read_frames(execution->job, (Span){section->bytes, section->size},
                                     module->bias + module->image->addresses[id],
                                     execution->machine->bits);
    }
    return NULL;
}

static LoadedModule *read_module(Execution *execution, const MemoryRegion *first) {
    Job *job = execution->job;
    LoadedModule *module = ARENA_NEW(&job->arena, LoadedModule);
    module->start = first->start;
    module->name = TEXT("a linked object");
    if (first->kind == REGION_LIBRARY)
        module->name =
            first->path ? printable(job, text_of(path_name(first->path))) : TEXT("the kernel");
    Span contents = module_contents(execution, first);
    AsmFormat format;
    uint16_t type;
    if (elf_identify(contents, &format, &type) && (type == ET_DYN || type == ET_EXEC)) {
        module->bias = bias_of(contents, first->start);
        module->image = elf_read_image(job, contents, module->name.data, type);
        module->frames = read_frame_table(execution, module);
    }
    return module;
}

const LoadedModule *module_at(Execution *execution, uint64_t address) {
    const MemoryRegion *region = region_at(execution, address);
    if (!region || (region->kind != REGION_PROGRAM && region->kind != REGION_LIBRARY))
        return NULL;
    const MemoryRegion *first = first_region_of_file(execution, region);
    FOR_EACH (LoadedModule *, module, &execution->modules)
        if ((*module)->start == first->start)
            return *module;
    LoadedModule *module = read_module(execution, first);
    VECTOR_PUSH(execution->job, &execution->modules, module);
    return module;
}

/* Of several names for one function, the shortest is the one that programs use. */
static Text library_function_at(Execution *execution, uint64_t address) {
    const LoadedModule *module = module_at(execution, address);
    Text best = TEXT("");
    if (!module || !module->image)
        return best;
    FOR_EACH (const Symbol, symbol, &module->image->object.symbols) {
        bool holds_address = address - module->bias - symbol->value < symbol->size;
        bool is_shorter = best.length == 0 || symbol->name.length < best.length;
        if (symbol->type == SYMBOL_FUNCTION && holds_address && is_shorter)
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
    if (!module || !module->image)
        return NO_ADDRESS;
    FOR_EACH (const Symbol, symbol, &module->image->object.symbols)
        if (symbol->section < SECTION_COMMON && text_equal(symbol->name, name))
            return module->bias + symbol->value;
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
