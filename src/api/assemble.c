#include "assemble/assemble.h"

static void run_assembly(Job *job, void *request) {
    assemble(job, request);
}

AsmStatus asm_assemble(const AsmHost *host, const AsmAssembly *assembly) {
    return job_run(host, run_assembly, (void *)assembly);
}
