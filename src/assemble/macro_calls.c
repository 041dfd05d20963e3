/* A line of code from a macro belongs to the macro's body. Whoever follows a running program also
 * wants to know which use of the macro that is. */
#include "assemble/assembly.h"

static CallSiteId outermost_macro_site(const Sources *sources, CallSiteId site) {
    CallSiteId outermost = 0;
    for (; site && sources->sites.items[site].macro; site = sources->sites.items[site].outer)
        outermost = site;
    return outermost;
}

void note_macro_calls(const Assembly *assembly) {
    const Sources *sources = &assembly->unit->sources;
    const LineOrigin *origins = core_line_origins(assembly->core);
    Object *object = assembly->object;
    CallSiteId latest = 0;
    for (size_t i = 0; i < object->lines.count; i++) {
        CallSiteId site = outermost_macro_site(sources, origins[i].where.site);
        if (!site)
            continue;
        Place place = sources->sites.items[site].place;
        MacroCallLine call = {sources_view(sources, place)->name.data,
                              sources_shown_line(sources, place)};
        SourceLine *line = &object->lines.items[i];
        /* The lines of a .nolist macro are the call's already. */
        if (line->file == call.file && line->line == call.line)
            continue;
        if (site != latest)
            VECTOR_PUSH(assembly->job, &object->macro_calls, call);
        latest = site;
        line->macro_call = (uint32_t)object->macro_calls.count;
    }
}
