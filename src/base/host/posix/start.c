/* A Unix starts a process just as the program wants it. */
#include "base/host/start.h"

int start_process(int argc, char **argv, ProcessMain *run) {
    return run((const char **)argv, (size_t)argc);
}

Quoting host_quoting(void) {
    return QUOTING_GNU;
}
