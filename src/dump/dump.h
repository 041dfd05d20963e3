/* Looking inside binaries, as the rest of the library sees it.
 *
 * Any file is first brought to one form (binary.h). Its places get names (landmarks.h), a walk cuts
 * its sections into instructions and data (walk.h), and those become lines (lines.h) of a listing
 * or of a source. */
#ifndef DUMP_DUMP_H
#define DUMP_DUMP_H

#include "asm/inspect.h"
#include "base/job.h"

void dump(Job *job, const AsmDump *request);
void explain_instructions(Job *job, const AsmExplain *request);

#endif
