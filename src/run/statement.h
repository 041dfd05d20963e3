/* Finding the parts of a source line well enough to show or underline them. */
#ifndef RUN_STATEMENT_H
#define RUN_STATEMENT_H

#include "base/text.h"

/* Each result is a part of the text that is given. */

/* Without its comment, or space at either end. */
Text line_without_comment(Text line);

/* Also without its label. */
Text line_statement(Text line);

/* The first operand in brackets, with them; or empty. */
Text statement_memory_operand(Text statement);

bool statement_has_hex_number(Text statement);
bool statement_has_quotes(Text statement);

#endif
