/* Checks of what a caller has put in a request. The layers below trust it: they index tables with
 * its enums, and follow its pointers. Each check abandons the job with an error that names the
 * member at fault. */
#ifndef API_CHECK_H
#define API_CHECK_H

#include "asm/link.h"
#include "base/job.h"

/* The shared library exports everything else in this folder. */

NOT_EXPORTED void check_is_set(Job *job, const void *pointer, const char *member);

NOT_EXPORTED _Noreturn void refuse_enum(Job *job, unsigned value, const char *member);

/* For an enum whose values run from 0 to `last`. */
NOT_EXPORTED void check_enum(Job *job, unsigned value, unsigned last, const char *member);

NOT_EXPORTED void check_array(Job *job, const void *items, size_t count, const char *member);

/* Also that none of them is NULL. */
NOT_EXPORTED void check_strings(Job *job, const char *const *items, size_t count,
                                const char *member);

NOT_EXPORTED void check_source_options(Job *job, const AsmSourceOptions *options);

/* In link.c. The result also has what one member implies of another. */
NOT_EXPORTED AsmLink checked_link(Job *job, const AsmLink *request);

#endif
