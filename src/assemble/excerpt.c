#include "assemble/excerpt.h"

/* By the number of a line in one file. */
typedef VECTOR(bool) WantedLines;

static void want_line(const Sources *sources, WantedLines *by_file, Place place) {
    if (!place.line)
        return;
    WantedLines *wanted = &by_file[sources_view(sources, place)->file];
    VECTOR_EXTEND_TO(sources->job, wanted, (size_t)place.line + 1);
    wanted->items[place.line] = true;
}

static WantedLines *find_wanted_lines(const Assembly *assembly) {
    const Sources *sources = &assembly->unit->sources;
    const Object *object = assembly->object;
    const LineOrigin *origins = core_line_origins(assembly->core);
    WantedLines *by_file =
        job_allocate_zeroed(assembly->job, sources->files.count, sizeof *by_file);
    for (size_t i = 0; i < object->lines.count; i++)
        want_line(sources, by_file, origins[i].where.place);
    FOR_EACH (const CallSite, site, &sources->sites)
        want_line(sources, by_file, site->place);
    return by_file;
}

static Text blank_other_lines(Job *job, Text text, const WantedLines *wanted) {
    Bytes kept = {0};
    for (size_t number = 1; number < wanted->count && text.length > 0; number++) {
        const char *newline = memchr(text.data, '\n', text.length);
        size_t length = newline ? (size_t)(newline - text.data) + 1 : text.length;
        bytes_append_text(job, &kept,
                          wanted->items[number] ? (Text){text.data, length} : TEXT("\n"));
        text = text_from(text, length);
    }
    if (kept.count == 0)
        return TEXT("");
    bytes_append_zeros(job, &kept, 1);
    return (Text){job_resize(job, kept.items, kept.count), kept.count - 1};
}

static Sources copy_sources(const Assembly *assembly) {
    Job *job = assembly->job;
    Sources copy = assembly->unit->sources;
    copy.job = NULL;
    VECTOR_DETACH(job, &copy.files);
    VECTOR_DETACH(job, &copy.views);
    VECTOR_DETACH(job, &copy.sites);
    FOR_EACH (View, view, &copy.views)
        view->name = text_copy(&job->arena, view->name);
    WantedLines *by_file = find_wanted_lines(assembly);
    for (size_t i = 0; i < copy.files.count; i++) {
        SourceFile *file = &copy.files.items[i];
        *file = (SourceFile){.text = blank_other_lines(job, file->text, &by_file[i])};
        job_free(job, by_file[i].items);
    }
    job_free(job, by_file);
    return copy;
}

Excerpt excerpt_of(const Assembly *assembly) {
    Job *job = assembly->job;
    const Unit *unit = assembly->unit;
    Excerpt excerpt = {
        .sources = copy_sources(assembly),
        .error_limit = unit->limits[LIMIT_ERRORS],
        .origins = job_copy(job, core_line_origins(assembly->core),
                            assembly->object->lines.count * sizeof(LineOrigin)),
    };
    VECTOR_APPEND(job, &excerpt.warning_states, unit->messages.warning_states.items,
                  unit->messages.warning_states.count);
    VECTOR_RESERVE(job, &excerpt.macro_names, unit->sources.sites.count);
    FOR_EACH (const CallSite, site, &unit->sources.sites)
        VECTOR_PUSH(job, &excerpt.macro_names,
                    text_copy(&job->arena, unit_text(unit, site->macro)));
    return excerpt;
}

Unit *excerpt_unit(Job *job, const Excerpt *excerpt) {
    Unit *unit = unit_new(job, false);
    unit->limits[LIMIT_ERRORS] = excerpt->error_limit;
    unit->messages.warning_states.count = 0;
    VECTOR_APPEND(job, &unit->messages.warning_states, excerpt->warning_states.items,
                  excerpt->warning_states.count);
    Sources *sources = &unit->sources;
    FOR_EACH (const SourceFile, file, &excerpt->sources.files)
        VECTOR_PUSH(job, &sources->files, (SourceFile){.text = file->text});
    VECTOR_APPEND(job, &sources->views, excerpt->sources.views.items, excerpt->sources.views.count);
    VECTOR_APPEND(job, &sources->sites, excerpt->sources.sites.items, excerpt->sources.sites.count);
    for (CallSiteId id = 0; id < sources->sites.count; id++)
        sources->sites.items[id].macro =
            atom_intern_in_place(&unit->atoms, excerpt->macro_names.items[id]);
    return unit;
}

Place excerpt_quote(Excerpt *excerpt, Place place, Unit *unit) {
    Sources *sources = &excerpt->sources;
    sources->job = unit->job; /* for the index of lines that it makes */
    Text line = text_copy(&unit->job->arena, sources_line_text(sources, place));
    const View *view = sources_view(sources, place);
    ViewId quoted = sources_add(&unit->sources, view->name, line, view->is_built_in);
    unit->sources.views.items[quoted].shown_line = sources_shown_line(sources, place);
    return (Place){quoted, 1};
}
