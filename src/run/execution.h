/* A program that is stopped on some machine, with all that it takes to talk about it. */
#ifndef RUN_EXECUTION_H
#define RUN_EXECUTION_H

#include "frame/abi/convention.h"
#include "object/coff/unwind.h"
#include "object/dwarf/read_frames.h"
#include "run/operands.h"
#include "run/program.h"

typedef struct ModuleSymbol {
    Text name;
    uint64_t address, size;
    bool is_function;
} ModuleSymbol;

/* The program itself, or a shared library that it has loaded. */
typedef struct LoadedModule {
    uint64_t start; /* of its first region */
    Text name;
    uint64_t uncalled_entry; /* where it starts with no caller to return to, or NO_ADDRESS */
    VECTOR(ModuleSymbol) symbols;
    /* Its unwind tables are in one of these, if it has any. */
    const FrameTable *frames;
    const PeImage *pe;
} LoadedModule;

typedef struct Execution {
    Job *job;
    Machine *machine;
    Program *program;
    const CallingConvention *convention; /* NULL in real mode */

    /* For texts that describe the program. A trace clears it after each step. */
    Arena scratch;
    Bytes buffer;

    MemoryRegions regions; /* as they were when last listed */
    VECTOR(LoadedModule *) modules;
} Execution;

Execution *execution_new(Machine *machine, const PlacedProgram *placed, const AsmLink *link,
                         uint64_t flat_bias);

Text say(Execution *execution, const char *format, ...) PRINTF_LIKE(2, 3);

/* With the gap between them unless `words` is empty. */
Text add_word(Execution *execution, Text words, const char *gap, Text word);

/* These two use the regions as they were last listed, and return NULL if there is none. */
const MemoryRegion *region_at(const Execution *execution, uint64_t address);
const LoadedModule *module_at(Execution *execution, uint64_t address);

void list_regions(Execution *execution);

/* What loading has added to the addresses of the program's own file. */
uint64_t bias_of_program(const Execution *execution, Span image, uint64_t flat_bias);

bool has_unwind_table(Execution *execution, uint64_t address);

static inline bool is_on_windows(const Execution *execution) {
    return target_of(execution->program->placed->format)->system == SYSTEM_WINDOWS;
}

/* Of the function that `address` is in, in the program or in a library; or empty. */
Text function_name_at(Execution *execution, uint64_t address);

/* What printf has put in the GNU C library's buffer, and is yet to be written. `stream` is from
 * find_standard_output, which returns NO_ADDRESS with any other library. */
uint64_t find_standard_output(Execution *execution);
AddressRange buffered_output(Execution *execution, uint64_t stream);

#endif
