/* Hands messages to the job's host. `file` names the file at fault, or is NULL. */
#ifndef BASE_DIAGNOSTIC_H
#define BASE_DIAGNOSTIC_H

#include "base/job.h"

void diagnose(Job *job, const AsmDiagnostic *diagnostic);

COLD void report(Job *job, AsmSeverity severity, const char *file, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Reports an error and abandons the job. */
_Noreturn COLD void report_fatal(Job *job, const char *file, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
