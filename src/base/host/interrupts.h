/* Ctrl-C, for work that wants to say where it was before it ends. This affects the whole process.
 */
#ifndef BASE_HOST_INTERRUPTS_H
#define BASE_HOST_INTERRUPTS_H

#include <stdbool.h>

/* Between these, Ctrl-C only sets a flag, and makes a read that is waiting fail. */
void catch_interrupts(void);
void release_interrupts(void);

bool was_interrupted(void);

#endif
