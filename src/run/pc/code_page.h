/* Code page 437: the PC's characters, one for each value of a byte. */
#ifndef RUN_PC_CODE_PAGE_H
#define RUN_PC_CODE_PAGE_H

#include <stdint.h>

/* What the screen shows for it. Even a control character has a picture. */
uint32_t pc_character_to_unicode(uint8_t character);

/* A question mark if the code page lacks it. */
uint8_t pc_character_from_unicode(uint32_t code);

#endif
