/* The parts of a path, found from its spelling alone. */
#ifndef BASE_HOST_PATH_H
#define BASE_HOST_PATH_H

#include "base/text.h"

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

bool path_is_absolute(const char *path);

#endif
