/* Standard input as a PC's keyboard. */
#ifndef RUN_PC_KEYBOARD_H
#define RUN_PC_KEYBOARD_H

#include "run/pc/pc.h"

typedef struct PcKey {
    uint8_t character; /* 0 for a key that has none, such as an arrow */
    uint8_t scan_code; /* which key it is */
} PcKey;

typedef struct PcKeyboard {
    bool is_terminal;
    bool has_key; /* `key` has been looked at, and not yet taken */
    PcKey key;
    bool has_byte; /* `byte` was read in search of an escape sequence, and was no part of one */
    uint8_t byte;
    bool follows_return;
    bool has_ended;
    unsigned looks_since_end;

    /* What DOS has taken from the keyboard, and not yet given to the program. */
    uint8_t second_byte; /* the scan code of a key with no character, or 0 */
    Bytes line;
    size_t line_given;
} PcKeyboard;

void pc_open_keyboard(Pc *pc);

/* Whether there is a key now. It stays there, as `keyboard.key`. */
bool pc_has_key(Pc *pc);

/* Waits for a key. Returns false if the input has ended, or the program has been stopped. */
bool pc_take_key_if_any(Pc *pc, PcKey *key);

/* The same, but the end of the input stops the program. */
bool pc_take_key(Pc *pc, PcKey *key);

void pc_discard_keys(Pc *pc);

#endif
