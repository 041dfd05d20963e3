/* What an assembly writes, and under which names, where the command line does not say. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "asm/assemble.h"
#include "cli/options.h"

void choose_format(AsmAssembly *assembly, bool as_nasm);

/* Call this once the format and the goal are settled. */
void choose_outputs(Pool *pool, AsmAssembly *assembly, bool wants_rule);

/* Keeps the assemblies of one command off one another's files. Returns false after printing an
 * error. */
bool check_batch(Pool *pool, const AsmAssembly *assemblies, size_t count);

#endif
