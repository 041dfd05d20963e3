/* The parts of a path, found from its spelling alone. */
#ifndef BASE_HOST_PATH_H
#define BASE_HOST_PATH_H

#include "base/text.h"

bool is_path_separator(char c);

/* Whether it starts as a path on a drive of Windows does, whatever this system is. */
static inline bool starts_with_drive(const char *path) {
    return ascii_lower(path[0]) >= 'a' && ascii_lower(path[0]) <= 'z' && path[1] == ':';
}

/* Of the "C:" that it starts with, on a system that has drives; otherwise 0. */
size_t path_drive_length(const char *path);

/* What follows the last folder: "b.asm" of "a/b.asm". */
const char *path_name(const char *path);

/* What comes before the name, with its last separator; empty if there is no folder. */
static inline Text path_folder(const char *path) {
    return (Text){path, (size_t)(path_name(path) - path)};
}

/* From the last dot of the name, or the empty end of the path if there is no dot. */
static inline const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot : path + strlen(path);
}

/* The name, less its extension. */
static inline Text path_stem(const char *path) {
    const char *name = path_name(path);
    return (Text){name, (size_t)(path_extension(path) - name)};
}

/* Whether it starts from a root or a drive, so that no folder can go in front of it. */
bool path_is_absolute(const char *path);

/* What goes between a folder and a name in it: nothing, or a separator like the folder's last. */
const char *path_separator_after(const char *folder);

/* An order in which the spellings that this system takes for the same are equal. */
int path_compare(Text a, Text b);

/* Whether the path is of the program that a user would call by typing `name`. */
bool path_names_program(const char *path, const char *name);

#endif
