#include "assemble/lines.h"

/* The line of the macro or file at `site` that `where` stems from. */
static Place place_within(const Sources *sources, Where where, SiteId site) {
    while (where.site && where.site != site) {
        const Site *call = &sources->sites.items[where.site];
        where = (Where){call->place, call->outer, 0};
    }
    return where.site == site ? where.place : NO_PLACE;
}

/* A line that calls a macro is silenced with all that it expands to. */
static void mark_for_checker(Assembler *as) {
    Silence *silence = &as->silence;
    CheckedLine line = {messages_where(as->unit), .silenced_in_function = silence->in_function};
    if (silence->in_line) {
        Place place = place_within(&as->unit->sources, line.where, silence->site);
        if (!silence->place.line)
            silence->place = place;
        if (place.line && place.line == silence->place.line && place.view == silence->place.view)
            line.silenced = silence->in_line;
    }
    silence->in_line = line.silenced;
    silence->in_function = 0;
    VECTOR_PUSH(as->job, &as->checked_lines, line);
}

void mark_line(Assembler *as) {
    SectionId section = as->output->section;
    if (section == SECTION_ABSOLUTE)
        return;
    VECTOR_PUSH(as->job, &as->line_marks,
                (LineMark){as->line_start.offset, as->line_start.anchor, section,
                           preproc_debug_place(as->preproc), as->mode.bits});
    if (as->checks_frames)
        mark_for_checker(as);
}

/* Returns the index of each section's first line. */
static size_t *count_lines(const Assembler *as) {
    size_t *starts = job_allocate_zeroed(as->job, as->outputs.count + 1, sizeof *starts);
    FOR_EACH (const LineMark, mark, &as->line_marks)
        starts[mark->section + 1]++;
    for (size_t i = 1; i < as->outputs.count; i++)
        starts[i] += starts[i - 1];
    return starts;
}

void add_lines(Assembler *as) {
    const Sources *sources = &as->unit->sources;
    size_t count = as->line_marks.count;
    if (count == 0)
        return;
    size_t *next = count_lines(as);
    const CheckedLine *checked = arena_copy(&as->pass_arena, as->checked_lines.items,
                                            as->checked_lines.count * sizeof(CheckedLine));
    VECTOR_RESERVE(as->job, &as->object->lines, count);
    as->object->lines.count = count;
    for (size_t i = 0; i < count; i++) {
        const LineMark *mark = &as->line_marks.items[i];
        size_t index = next[mark->section]++;
        as->object->lines.items[index] =
            (SourceLine){sources_view(sources, mark->place)->name.data,
                         (uint64_t)address_of(as, (Position){mark->offset, .anchor = mark->anchor}),
                         mark->section, sources_shown_line(sources, mark->place), mark->bits};
        if (as->checks_frames)
            as->checked_lines.items[index] = checked[i];
    }
    job_free(as->job, as->line_marks.items);
    memset(&as->line_marks, 0, sizeof as->line_marks);
}
