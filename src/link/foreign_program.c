/* A program for macOS or Windows fails to link for Linux with an error for each of its names. One
 * that says what the program is does more good. */
#include "base/diagnostic.h"
#include "link/link_errors.h"
#include "link/sources.h"
#include "object/foreign.h"

static bool is_for_linux(const Linker *linker) {
    return linker->target->system == SYSTEM_UNIX && !linker->options->gnu_rules;
}

/* An import tells nothing if the link has it, nor does `_main` if the program has an entry point.
 */
static bool is_in_the_way(const Linker *linker, const LinkSymbol *global) {
    if (is_defined(global))
        return linker->entry && !is_defined(linker->entry);
    return global->state == STATE_UNDEFINED && global->is_required;
}

void refuse_foreign_program(Linker *linker) {
    if (!is_for_linux(linker))
        return;
    ForeignSign sign = NO_FOREIGN_SIGN;
    FOR_EACH (LinkSymbol *, place, &linker->globals) {
        const LinkSymbol *global = *place;
        if (!global->is_mentioned || !is_in_the_way(linker, global))
            continue;
        ForeignSign next = foreign_sign_of(linker->job, global->input->object, global->symbol);
        sign = surer_foreign_sign(sign, next);
    }
    if (sign.system == FOREIGN_NONE)
        return;
    report_foreign_program(linker->job, ASM_ERROR, &sign, source_paths(linker));
    job_abandon(linker->job, ASM_FAILED);
}

void explain_c_underscores(Linker *linker) {
    if (!is_for_linux(linker))
        return;
    if (linker->target->bits == 64)
        report(linker->job, ASM_NOTE, NULL,
               "C's names start with an underscore on macOS, which asm cannot link for, but not on "
               "Linux");
    else
        report(linker->job, ASM_NOTE, NULL,
               "C's names start with an underscore on macOS and 32-bit Windows, but not on Linux; "
               "for Windows, link with '%s'",
               windows_link_command(linker->job, source_paths(linker)));
}
