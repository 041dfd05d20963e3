/* The life of a core: its passes, and what finishes them.
 *
 * Reading the source once is enough unless something has asked for a reread. Then each pass sees
 * the labels where the pass before left them, as NASM's always do, until none moves. */
#include "core/equation.h"
#include "core/label.h"
#include "core/layout.h"
#include "core/object.h"
#include "core/section.h"

/* Each pass solves one more link of a chain of equations that refer forward. NASM's layout depends
 * on that pace, so only a long chain is hurried. */
enum { PASSES_BEFORE_SOLVING = 32 };

Core *core_new(Unit *unit, CoreOptions options) {
    Job *job = unit->job;
    Core *core = ARENA_NEW(&job->arena, Core);
    core->job = job;
    core->unit = unit;
    core->options = options;
    core->object = ARENA_NEW(&job->arena, Object);
    core->object->format = options.target->format;
    core->object->path = options.path;
    core->pass_arena = arena_new(job);
    core_new_label(core, NO_ATOM, NO_ATOM); /* NO_LABEL */
    return core;
}

CoreSettings *core_settings(Core *core) {
    return &core->settings;
}

Object *core_object(Core *core) {
    return core->object;
}

static void forget_records(Core *core) {
    core->introduced.count = 0;
    core->fragments.count = 0;
    core->fixups.count = 0;
    core->relocated_fields.count = 0;
    core->symbol_sizes.count = 0;
    core->line_marks.count = 0;
    core->line_origins.count = 0;
    core->data_notes.count = 0;
    core->place_notes.count = 0;
    arena_clear(&core->pass_arena);
    VECTOR_EXTEND_TO(core->job, &core->fragments, 1); /* NO_FRAGMENT */
}

void core_begin_pass(Core *core) {
    core->pass++;
    core->labels_moved = false;
    core->is_seeking_clues = core->options.seeks_clues && !is_rereading(core);
    core->outcome = (PassOutcome){0};
    X86Mode mode = {core->options.target->bits,
                    .optimization = (uint8_t)core->options.optimization};
    core->settings = (CoreSettings){mode, .code = core->settings.code};
    carry_labels_forward(core);
    empty_sections(core);
    forget_records(core);
}

void core_request_reread(Core *core, RereadReason reason) {
    core->outcome.reread_reasons |= reason;
}

PassOutcome core_end_pass(Core *core) {
    if (core->pass >= PASSES_BEFORE_SOLVING)
        solve_equations(core);
    PassOutcome outcome = core->outcome;
    outcome.has_settled = is_rereading(core) ? !core->labels_moved : outcome.reread_reasons == 0;
    return outcome;
}

void core_finish(Core *core) {
    lay_out(core);
    build_object(core);
}

int64_t core_address(const Core *core, Position position) {
    return address_of(core, position);
}
