/* Programs for one system, given to us as if they were for another: the names that give them
 * away, and what to tell their user. Both the assembler and the linker meet them. */
#ifndef OBJECT_FOREIGN_H
#define OBJECT_FOREIGN_H

#include "asm/link.h"
#include "object/object.h"

typedef enum ForeignSystem {
    FOREIGN_NONE,
    FOREIGN_LINUX,
    FOREIGN_MACOS,
    FOREIGN_WINDOWS,
    FOREIGN_MACOS_OR_WINDOWS,
} ForeignSystem;

/* Something that shows what a program is for. */
typedef struct ForeignSign {
    ForeignSystem system;
    const char *file;
    uint32_t line;         /* or 0 */
    const char *reason;    /* as in "it uses 'ExitProcess'" */
    const char *for_linux; /* what to change, as in "pass the arguments in registers" */
} ForeignSign;

#define NO_FOREIGN_SIGN ((ForeignSign){.system = FOREIGN_NONE})

/* As `_Sleep@4` is. Only 32-bit Windows has such names. */
bool is_stdcall_name(Text name);

/* Whether only a Windows program would import it. */
bool is_windows_import(Text name);

/* Whether it is spelt as C's names are on macOS and 32-bit Windows, and on Linux are not. */
bool has_c_underscore(Text name);

/* The sign that a symbol of the object gives, defined or not. */
ForeignSign foreign_sign_of(Job *job, const Object *object, const Symbol *symbol);

/* Of two that are equally sure, the first. */
ForeignSign surer_foreign_sign(ForeignSign first, ForeignSign second);

/* The command that links `sources` for Windows. There may be none, if only objects are known. */
const char *windows_link_command(Job *job, AsmNames sources);

/* Names the system, and unless that is Linux, says in notes how to run the program. */
COLD void report_foreign_program(Job *job, AsmSeverity severity, const ForeignSign *sign,
                                 AsmNames sources);

#endif
