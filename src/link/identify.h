/* What an input is, and for which format. Its contents say so; only sources go by their names. */
#ifndef LINK_IDENTIFY_H
#define LINK_IDENTIFY_H

#include "link/linker.h"

/* Of an object or a shared library. Returns false if no back end knows the contents. */
bool identify_binary(Span contents, AsmFormat *format);

/* Also of an archive, or of a linker script that names its format. */
bool identify_file(Linker *linker, const KnownFile *known, AsmFormat *format);

/* Whether the input is a file that is to be assembled. */
bool is_source(Linker *linker, const AsmInput *input);

/* Whether there is such a file, and it is not for another format, processor or system. */
bool suits_link(Linker *linker, const char *path);

/* Abandons the job unless `format`, that of the file at `path`, is the link's. */
void require_format(Linker *linker, AsmFormat format, const char *path);

#endif
