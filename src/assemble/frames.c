#include "assemble/frames.h"

#include "assemble/format.h"
#include "base/diagnostic.h"

#include <stdlib.h>

_Static_assert(WARN_CHECK_EXIT - WARN_CHECK_ALIGN == FINDING_EXIT,
               "the two lists are in one order");

static int compare_hints(const void *left, const void *right) {
    const FrameHint *a = left, *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->saved - b->saved;
}

static Frames *analyse(Assembler *as) {
    size_t count = as->frame_marks.count;
    FrameHint *hints = ARENA_ARRAY(&as->job->arena, FrameHint, count);
    for (size_t i = 0; i < count; i++) {
        hints[i] = as->frame_marks.items[i].hint;
        hints[i].offset = (uint64_t)address_of(as, as->frame_marks.items[i].position);
    }
    qsort(hints, count, sizeof *hints, compare_hints);
    return frames_analyse(as->job, as->object, &(FrameRequest){hints, count, as->checks_frames});
}

static const CheckedLine *checked_line(const Assembler *as, const SourceLine *line) {
    return &as->checked_lines.items[line - as->object->lines.items];
}

/* Where the user sees the line: at the outermost macro call. */
static Place outermost_place(const Sources *sources, Where where) {
    for (SiteId id = where.site; id && sources->sites.items[id].macro;
         id = sources->sites.items[id].outer)
        where.place = sources->sites.items[id].place;
    return where.place;
}

static void warn_of(Assembler *as, const Finding *finding) {
    Unit *unit = as->unit;
    messages_recall(unit, &checked_line(as, finding->line)->where);
    warn_at(unit, warning_for_finding(finding->class), WHOLE_LINE, "%s", finding->message);
    note_at(unit,
            finding->cause
                ? outermost_place(&unit->sources, checked_line(as, finding->cause)->where)
                : NO_PLACE,
            "%s", finding->mend);
    messages_recall(unit, NULL);
}

static void warn_of_findings(Assembler *as) {
    const SourceLine *function = NULL;
    unsigned silenced = 0;
    FOR_EACH (const Finding, finding, &as->findings) {
        if (finding->first != function) {
            function = finding->first;
            silenced = 0;
            for (const SourceLine *line = finding->first; line <= finding->last; line++)
                silenced |= checked_line(as, line)->silenced_in_function;
        }
        if (finding->class != FINDING_NO_TABLE &&
            !((silenced | checked_line(as, finding->line)->silenced) >> finding->class & 1))
            warn_of(as, finding);
    }
}

static void add_debug_information(Assembler *as) {
    const AsmSourceOptions *options = &as->request->source;
    DebugRequest request = {frames_functions(as->frames), options->debug_prefix_maps,
                            options->debug_prefix_map_count};
    Object *object = as->object;
    if (object->format == ASM_FORMAT_WIN64 || object->format == ASM_FORMAT_WIN32)
        add_codeview(as->job, object, &request);
    else if (as->format->debug_format)
        add_dwarf(as->job, object, &request);
    /* The object's symbols name its source too. */
    object->path = debug_mapped_path(as->job, &request, text_of(object->path)).data;
}

void describe_frames(Assembler *as) {
    if (!as->wants_lines || as->format->id == ASM_FORMAT_BIN)
        return;
    as->frames = analyse(as);
    frames_add_tables(as->frames);
    if (as->checks_frames) {
        as->findings = frames_check(as->frames);
        warn_of_findings(as);
    }
    if (as->request->source.debug_information)
        add_debug_information(as);
}

void explain_missing_tables(Assembler *as) {
    const Sources *sources = &as->unit->sources;
    FOR_EACH (const Finding, finding, &as->findings) {
        if (finding->class != FINDING_NO_TABLE)
            continue;
        Place place = outermost_place(sources, checked_line(as, finding->line)->where);
        diagnose(as->job, &(AsmDiagnostic){ASM_NOTE, finding->message,
                                           .file = sources_view(sources, place)->name.data,
                                           .line = sources_shown_line(sources, place)});
    }
}
