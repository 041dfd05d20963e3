/* The files that a link reads. Each is read once, and none may be a file that the link writes. */
#ifndef LINK_INPUT_FILES_H
#define LINK_INPUT_FILES_H

#include "link/linker.h"

/* Notes which files are the outputs, and takes in the inputs that the caller holds in memory. */
void start_input_files(Linker *linker);

/* Once it is known which system the link is for. */
void settle_outputs(Linker *linker);

/* Reads a file once however often it is asked for. Abandons the job if it cannot be read, or if the
 * link would overwrite it. */
KnownFile *read_input(Linker *linker, const char *path);

/* Whether the link would replace the file. refuse_if_output then abandons the job. */
bool is_output(const Linker *linker, FileId id);
void refuse_if_output(Linker *linker, const char *path, FileId id);

#endif
