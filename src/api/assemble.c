#include "assemble/assemble.h"

#include "base/diagnostic.h"

static void run_assembly(Job *job, void *argument) {
    AsmAssembly *request = argument;
    if (!request->path && !request->text)
        report_fatal(job, NULL, "there is nothing to assemble: set a path or a text");
    if (!request->path)
        request->path = "text";
    assemble(job, request);
}

AsmStatus asm_assemble(const AsmHost *host, const AsmAssembly *assembly) {
    AsmAssembly request = *assembly;
    return job_run(host, run_assembly, &request);
}

bool asm_find_format(const char *name, AsmFormat *format) {
    return find_format(name, format);
}
