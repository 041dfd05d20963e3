/* Reads the source as often as it takes, and then has the object made. Usually that is once:
 *
 *     read -+-> read again as a flat binary    if `org` shows that the format was misguessed
 *           +-> read again with hindsight      if that would explain the errors better
 *           +-> reread until no label moves    if a RereadReason has been given */
#include "assemble/assembly.h"
#include "assemble/frames.h"
#include "assemble/overwrite.h"

/* All the passes together may read this many times as many lines as one may. */
enum { LINES_ALLOWANCE = 8 };

static SymbolDetail symbol_detail_for(const Assembly *assembly, const Target *target) {
    const AsmSourceOptions *source = &assembly->request->source;
    if (assembly->is_for_a_program || assembly->request->goal == ASM_GOAL_CHECK)
        return SYMBOLS_DESCRIBED;
    if (!source->debug_information)
        return SYMBOLS_AS_DECLARED;
    if (!source->nasm_rules)
        return SYMBOLS_DESCRIBED;
    return target->family == FAMILY_ELF ? SYMBOLS_MARKED_AS_BY_NASM : SYMBOLS_AS_DECLARED;
}

static void start_core(Assembly *assembly, AsmFormat format, const Core *earlier_reading) {
    static const X86Optimization levels[] = {
        [ASM_OPTIMIZE_FULLY] = X86_OX, [ASM_OPTIMIZE_O1] = X86_O1, [ASM_OPTIMIZE_O0] = X86_O0};
    const AsmSourceOptions *source = &assembly->request->source;
    const Target *target = target_of(format);
    CoreOptions options = {
        .target = target,
        .path = assembly->request->path,
        .optimization = levels[source->optimization],
        .symbol_detail = symbol_detail_for(assembly, target),
        .earlier_reading = earlier_reading,
    };
    assembly->target = target;
    assembly->core = core_new(assembly->unit, options);
    assembly->object = core_object(assembly->core);
    assembly->object->omits_path = source->reproducible;
    nasm_use_core(assembly->nasm, assembly->core);
}

static LineDetail line_detail_for(const AsmAssembly *request) {
    if (request->goal == ASM_GOAL_CHECK)
        return LINES_PLACES_AND_ORIGINS;
    if (request->source.debug_information || request->source.unwind_tables)
        return LINES_PLACES;
    return LINES_NONE;
}

Assembly *assembly_new(Job *job, const AsmAssembly *request, LineDetail line_detail) {
    const AsmSourceOptions *options = &request->source;
    Assembly *assembly = ARENA_NEW(&job->arena, Assembly);
    assembly->job = job;
    assembly->request = request;
    assembly->unit = unit_new(job, options->nasm_rules);
    assembly->is_for_a_program = line_detail != LINES_NONE;
    assembly->line_detail = MAX(line_detail, line_detail_for(request));
    assembly->files = (Files){
        .unit = assembly->unit,
        .folders = options->include_folders,
        .folder_count = options->include_folder_count,
        .missing_is_generated = request->goal == ASM_GOAL_DEPENDENCIES,
    };
    watch_reservation(assembly);
    ViewId source =
        files_open_main(&assembly->files, request->path, request->text, request->text_length);
    assembly->nasm = nasm_new(request, &assembly->files, source, assembly->line_detail);
    start_core(assembly, options->format, NULL);
    return assembly;
}

static bool has_certain_errors(const Assembly *assembly) {
    return assembly->unit->messages.certain_error_count > 0;
}

static void read_source(Assembly *assembly, bool is_last_pass) {
    unit_begin_pass(assembly->unit);
    core_begin_pass(assembly->core);
    assembly->last_pass = nasm_read(assembly->nasm, is_last_pass);
    assembly->outcome = core_end_pass(assembly->core);
    assembly->saw_origin |= assembly->last_pass.saw_origin;
}

static void read_first_pass(Assembly *assembly) {
    read_source(assembly, false);
    if (assembly->saw_origin && assembly->request->source.format_is_guess) {
        start_core(assembly, ASM_FORMAT_BIN, NULL);
        read_source(assembly, false);
    }
    if (assembly->outcome.wants_hindsight && has_certain_errors(assembly)) {
        start_core(assembly, assembly->target->format, assembly->core);
        read_source(assembly, false);
    }
}

typedef struct WorkDone {
    uint32_t passes;
    uint64_t lines;
} WorkDone;

static void reread(Assembly *assembly, WorkDone *done, bool is_last_pass) {
    Unit *unit = assembly->unit;
    done->passes++;
    done->lines += assembly->last_pass.line_count;
    if (done->passes > unit->limits[LIMIT_STALLED_PASSES] ||
        done->passes >= unit->limits[LIMIT_PASSES] ||
        done->lines / LINES_ALLOWANCE > unit->limits[LIMIT_LINES])
        fatal_at(unit, WHOLE_LINE, "the labels still move after %u passes, so no layout settles",
                 done->passes);
    read_source(assembly, is_last_pass);
}

static void reread_until_settled(Assembly *assembly, WorkDone *done, bool is_last_pass) {
    while (!assembly->outcome.has_settled && !has_certain_errors(assembly))
        reread(assembly, done, is_last_pass);
}

static void read_all_passes(Assembly *assembly) {
    WorkDone done = {0};
    read_first_pass(assembly);
    reread_until_settled(assembly, &done, false);
    if (assembly->last_pass.asked_for_pass && !has_certain_errors(assembly)) {
        reread(assembly, &done, true);
        reread_until_settled(assembly, &done, true);
    }
}

bool make_object(Assembly *assembly) {
    const Messages *messages = &assembly->unit->messages;
    read_all_passes(assembly);
    nasm_check_names(assembly->nasm);
    if (messages->error_count > 0)
        return false;
    core_finish(assembly->core);
    nasm_complete_object(assembly->nasm);
    if (messages->error_count > 0)
        return false;
    describe_frames(assembly);
    return messages->error_count == 0;
}
