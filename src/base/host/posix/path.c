/* Paths whose only separator is the slash, and which are the same only if their bytes are. */
#include "base/host/path.h"

bool is_path_separator(char c) {
    return c == '/';
}

size_t path_drive_length(const char *path) {
    (void)path;
    return 0;
}

int path_compare(Text a, Text b) {
    return text_compare(a, b);
}

bool path_names_program(const char *path, const char *name) {
    return strcmp(path_name(path), name) == 0;
}
