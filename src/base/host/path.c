/* The part of path.h that follows from what a separator and a drive are. */
#include "base/host/path.h"

const char *path_name(const char *path) {
    const char *start = path + path_drive_length(path);
    const char *name = start + strlen(start);
    while (name > start && !is_path_separator(name[-1]))
        name--;
    return name;
}

bool path_is_absolute(const char *path) {
    return is_path_separator(path[0]) || path_drive_length(path) > 0;
}

const char *path_separator_after(const char *folder) {
    Text outer = path_folder(folder);
    if (folder[outer.length] == '\0')
        return "";
    return text_ends_with(outer, TEXT("\\")) ? "\\" : "/";
}
