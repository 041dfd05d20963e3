/* A host that can run none of the programs that asm links: Linux on another processor, or another
 * Unix. 16-bit programs are interpreted, and never come here. */
#include "base/host/program.h"

#include <errno.h>

bool can_run_natively(AsmFormat format) {
    (void)format;
    return false;
}

Supervisor find_supervisor(void) {
    return SUPERVISOR_NONE;
}

void become_program(Span image, const char *const *arguments) {
    (void)image;
    (void)arguments;
    errno = ENOEXEC;
}
