/* Which of the program's instructions are traced: all of its own, those of one function and what
 * that calls, or those of a range of lines. */
#include "base/diagnostic.h"
#include "base/file.h"
#include "base/nearest.h"
#include "run/trace/tracer.h"

static bool is_in_range(const Tracer *tracer, Place place) {
    const AsmLineRange *range = &tracer->request->lines;
    return place.view == tracer->range_file && place.line >= range->first &&
           place.line <= range->last;
}

static bool is_selected_line(const Tracer *tracer, const ProgramLine *line) {
    if (!line || !line->is_own)
        return false;
    return !tracer->has_line_range || is_in_range(tracer, line->place) ||
           is_in_range(tracer, line->macro_call);
}

static bool is_waiting_for_function(const Tracer *tracer) {
    return tracer->only_function && tracer->activations.count == 0;
}

bool is_traced(const Tracer *tracer, uint64_t address) {
    if (is_waiting_for_function(tracer))
        return address == tracer->only_function->address;
    return is_selected_line(tracer, program_line_at(tracer->program, address));
}

const Breakpoints *next_breakpoints(const Tracer *tracer) {
    return is_waiting_for_function(tracer) ? &tracer->function_entry : &tracer->all_traced;
}

static void select_function(Tracer *tracer, Text name) {
    const Program *program = tracer->program;
    const ProgramSymbol *function = program_find_symbol(program, name);
    if (function && program_instruction_at(program, function->address)) {
        tracer->only_function = function;
        VECTOR_PUSH(tracer->job, &tracer->function_entry, function->address);
        return;
    }
    NearestWord search = nearest_word_begin(name, 2);
    FOR_EACH (const ProgramSymbol, symbol, &program->symbols)
        if (symbol->is_own && program_instruction_at(program, symbol->address))
            nearest_word_offer(&search, symbol->name);
    report(tracer->job, ASM_ERROR, NULL, "the sources have no function '%s' to trace", name.data);
    if (search.best.length > 0)
        report(tracer->job, ASM_NOTE, NULL, "did you mean '%.*s'?", TEXT_ARGS(search.best));
    job_abandon(tracer->job, ASM_FAILED);
}

static const char *first_source(const Program *program) {
    FOR_EACH (const PlacedObject, placed, &program->placed->objects)
        if (placed->is_source)
            return placed->object->path;
    return "";
}

/* A file may be named without its folder. */
static void select_file(Tracer *tracer, const char *path) {
    const Sources *sources = &tracer->program->sources;
    Text wanted = text_of(path);
    tracer->has_line_range = true;
    for (ViewId view = 0; view < sources->views.count; view++) {
        Text name = sources->views.items[view].name;
        Text without_folder = text_of(path_name(name.data));
        if (path_compare(name, wanted) == 0 || path_compare(without_folder, wanted) == 0) {
            tracer->range_file = view;
            return;
        }
    }
    report_fatal(tracer->job, NULL, "the program has no code from a file named '%s'", path);
}

/* A call in the last line of a range returns outside it, and must be seen to. */
static void list_breakpoints(Tracer *tracer) {
    bool follows_selected = false;
    FOR_EACH (const ProgramInstruction, instruction, &tracer->program->instructions) {
        bool is_selected = is_selected_line(tracer, instruction->line);
        if (is_selected || follows_selected)
            VECTOR_PUSH(tracer->job, &tracer->all_traced, instruction->address);
        follows_selected = is_selected;
    }
}

void select_traced_code(Tracer *tracer) {
    const AsmTrace *request = tracer->request;
    if (tracer->program->instructions.count == 0)
        report_fatal(tracer->job, NULL,
                     "there is no code from a source to trace; give the .asm file");
    if (request->function)
        select_function(tracer, text_of(request->function));
    if (request->lines.first != 0)
        select_file(tracer,
                    request->lines.file ? request->lines.file : first_source(tracer->program));
    list_breakpoints(tracer);
    if (tracer->all_traced.count == 0)
        report_fatal(tracer->job, NULL, "lines %" PRIu32 " to %" PRIu32 " have no code to trace",
                     request->lines.first, request->lines.last);
}
