/* Assembling: NASM source in, an object or a flat binary out. */
#ifndef ASM_ASSEMBLE_H
#define ASM_ASSEMBLE_H

#include "asm/common.h"

/* Something to do before the source is read. */
typedef enum AsmPreludeKind {
    ASM_PRELUDE_DEFINE,   /* -D: NAME or NAME=VALUE */
    ASM_PRELUDE_UNDEFINE, /* -U */
    ASM_PRELUDE_INCLUDE,  /* -P */
    ASM_PRELUDE_LINE,     /* --before: any line of source */
    ASM_PRELUDE_PRAGMA,   /* --pragma */
} AsmPreludeKind;

typedef struct AsmPrelude {
    AsmPreludeKind kind;
    const char *text;
} AsmPrelude;

/* How a source is to be read. All zeros is the default. */
typedef struct AsmSourceOptions {
    AsmFormat format;
    const char *const *include_folders;
    size_t include_folder_count;
    const AsmPrelude *prelude;
    size_t prelude_count;
} AsmSourceOptions;

#endif
