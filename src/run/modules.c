/* The program and the libraries that it has loaded, as files of ELF or PE. Each is read only when a
 * question leads to it. */
#include "base/escape.h"
#include "object/coff/coff.h"
#include "object/elf/image.h"
#include "run/execution.h"

/* Finding a module's file */

static const MemoryRegion *first_region_of_kind(const Execution *execution, RegionKind kind) {
    FOR_EACH (const MemoryRegion, region, &execution->regions)
        if (region->kind == kind)
            return region;
    return NULL;
}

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

/* Reading it */

static bool is_pe_image(Span file) {
    AsmFormat format;
    CoffFileKind kind;
    return coff_identify(file, &format, &kind) && kind == COFF_IMAGE;
}

/* An ELF file that can be loaded anywhere counts its addresses from its start, and a PE file from
 * where it would like to be. */
static uint64_t bias_of(Job *job, Span file, uint64_t start) {
    if (is_pe_image(file))
        return start - pe_read_image(job, file, "the program")->base;
    AsmFormat format;
    uint16_t type;
    return elf_identify(file, &format, &type) && type == ET_DYN ? start : 0;
}

uint64_t bias_of_program(const Execution *execution, Span image, uint64_t flat_bias) {
    const MemoryRegion *first = first_region_of_kind(execution, REGION_PROGRAM);
    return first ? bias_of(execution->job, image, first->start) : flat_bias;
}

static const FrameTable *read_frame_table(Execution *execution, const ElfImage *image,
                                          uint64_t bias) {
    for (SectionId id = 0; id < image->object.sections.count; id++) {
        const Section *section = &image->object.sections.items[id];
        if (section->bytes && text_equal(section->name, TEXT(".eh_frame")))
            return dwarf_read_frames(execution->job, section_span(section),
                                     bias + image->addresses[id], execution->machine->bits);
    }
    return NULL;
}

static void read_elf_module(Execution *execution, LoadedModule *module, Span file, uint16_t type) {
    Job *job = execution->job;
    const ElfImage *image = elf_read_image(job, file, module->name.data, type);
    uint64_t bias = bias_of(job, file, module->start);
    module->uncalled_entry = bias + image->entry;
    module->frames = read_frame_table(execution, image, bias);
    FOR_EACH (const Symbol, symbol, &image->object.symbols)
        if (symbol->section < SECTION_COMMON)
            VECTOR_PUSH(job, &module->symbols,
                        (ModuleSymbol){symbol->name, bias + symbol->value, symbol->size,
                                       .is_function = symbol->type == SYMBOL_FUNCTION});
}

/* An export has no size, so without an unwind entry only its first byte is known to be its own. */
static void read_pe_module(Job *job, LoadedModule *module, Span file) {
    module->pe = pe_read_image(job, file, module->name.data);
    PeExports exports = pe_read_exports(module->pe);
    FOR_EACH (const PeExport, export, &exports.list) {
        if (export->name.length == 0 || export->forward.length > 0)
            continue;
        const PeFunctionEntry *entry = pe_function_at(module->pe, export->address);
        uint64_t size = entry ? from_le32(entry->end) - export->address : 1;
        VECTOR_PUSH(job, &module->symbols,
                    (ModuleSymbol){export->name, module->start + export->address, size, true});
    }
}

static LoadedModule *read_module(Execution *execution, const MemoryRegion *first) {
    Job *job = execution->job;
    LoadedModule *module = ARENA_NEW(&job->arena, LoadedModule);
    *module = (LoadedModule){first->start, TEXT("a linked object"), .uncalled_entry = NO_ADDRESS};
    if (first->kind == REGION_LIBRARY)
        module->name =
            first->path ? printable(job, text_of(path_name(first->path))) : TEXT("the kernel");
    Span contents = module_contents(execution, first);
    AsmFormat format;
    uint16_t type;
    if (elf_identify(contents, &format, &type) && (type == ET_DYN || type == ET_EXEC))
        read_elf_module(execution, module, contents, type);
    else if (is_pe_image(contents))
        read_pe_module(job, module, contents);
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

bool has_unwind_table(Execution *execution, uint64_t address) {
    const LoadedModule *module = module_at(execution, address);
    if (module && module->pe)
        return pe_function_at(module->pe, address - module->start) != NULL;
    return module && module->frames && dwarf_has_frame(module->frames, address);
}
