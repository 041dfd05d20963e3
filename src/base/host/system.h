/* What the program was built for. */
#ifndef BASE_HOST_SYSTEM_H
#define BASE_HOST_SYSTEM_H

#include <stdbool.h>

bool host_is_windows(void);
bool host_is_linux(void);

/* As in "macOS on arm64". */
const char *host_description(void);

#endif
