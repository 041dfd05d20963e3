/* Prints the library's diagnostics for people and for editors. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "asm/common.h"
#include "cli/options.h"

#include <stdio.h>

typedef enum ReportStyle { STYLE_GNU, STYLE_VISUAL_C, STYLE_JSON } ReportStyle;

/* All zeros prints in the GNU style to standard error. */
typedef struct Reporter {
    FILE *stream;
    ReportStyle style;
} Reporter;

/* -X and --diagnostics. */
OptionTable reporter_option_table(Reporter *reporter);

/* Whether it is a terminal, and NO_COLOR is not set. */
bool wants_colour(FILE *stream);

AsmHost reporter_host(Reporter *reporter);

/* Says what the library could not, and returns the program's exit status. */
int reporter_finish(Reporter *reporter, AsmStatus status);

#endif
