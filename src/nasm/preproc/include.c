/* The directives that name files and packages: %include, %require, %depend and %use. */
#include "nasm/preproc/directive.h"
#include "nasm/preproc/input.h"
#include "nasm/preproc/operands.h"
#include "nasm/preproc/package.h"

void do_include(Preproc *pp, Tokens operands, DirectiveVariant variant) {
    Files *files = pp->host->files;
    Text name;
    if (!expand_to_string(pp, operands, &name))
        return;
    FoundFile *found = files_require(files, name, preproc_origin(pp), at_tokens(operands));
    if (!found && !files->missing_is_generated)
        stop_after_errors(pp->unit);
    if (!found)
        return;
    if ((variant & VARIANT_ONCE) && found->last_reading == files->reading) {
        bool is_read_again = follows_nasm_quirk(
            pp->unit, at_tokens(operands), "%require includes this file again, as %include would");
        if (!is_read_again)
            return;
    }
    found->last_reading = files->reading;
    push_file(pp, files_view(files, found));
}

void do_depend(Preproc *pp, Tokens operands, DirectiveVariant variant) {
    (void)variant;
    Text name;
    if (!expand_to_string(pp, operands, &name))
        return;
    FoundFile *found = files_search(pp->host->files, name, preproc_origin(pp));
    files_depend_on(pp->host->files, found);
}

void do_use(Preproc *pp, Tokens operands, DirectiveVariant variant) {
    (void)variant;
    MacroPackage package = find_package(pp, operands.items[0]);
    if (package == NO_PACKAGE) {
        error_expected(pp->unit, "altreg, fp, ifunc, masm or smartalign", operands.items[0]);
        return;
    }
    warn_of_trailing(pp, operands.items + 1);
    if (!is_package_used(pp, package))
        push_package(pp, package);
}
