/* Counts the processors that are switched on. */
#include "base/host/threads.h"

#include <unistd.h>

unsigned processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}
