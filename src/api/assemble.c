#include "assemble/assemble.h"

#include "base/diagnostic.h"

Object *assemble_file(Job *job, const char *path, const AsmSourceOptions *options) {
    (void)options;
    report_fatal(job, path, "the assembler is not built yet");
}

AsmStatus asm_assemble(const AsmHost *host, const AsmAssembly *assembly) {
    (void)host;
    (void)assembly;
    return ASM_FAILED;
}

bool asm_find_format(const char *name, AsmFormat *format) {
    (void)name;
    *format = ASM_FORMAT_ELF64;
    return true;
}
