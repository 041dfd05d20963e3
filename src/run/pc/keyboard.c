/* Makes keys from the bytes of standard input. Any kind of line ending is the Enter key. A terminal
 * sends some keys as several bytes: UTF-8 for a letter, and an escape sequence for an arrow. */
#include "base/host/console.h"
#include "base/host/terminal.h"
#include "base/unicode.h"
#include "run/pc/code_page.h"
#include "run/pc/state.h"

enum { DELETE = 0x7f };

/* In milliseconds. The bytes of one key come close together. */
enum { AT_ONCE = 0, WITHIN_KEY = 30, A_WHILE = 200 };

void pc_open_keyboard(Pc *pc) {
    pc->keyboard.is_terminal = is_terminal(stdin);
}

/* Scan codes count along the rows of an American keyboard. */
static uint8_t scan_code_of(uint8_t character) {
    static const struct {
        uint8_t first;
        uint8_t plain[16], shifted[16];
    } rows[] = {
        {0x01, "\0331234567890-=\b", "\033!@#$%^&*()_+\b"},
        {0x0f, "\tqwertyuiop[]\r", "\tQWERTYUIOP{}\r"},
        {0x1e, "asdfghjkl;'`", "ASDFGHJKL:\"~"},
        {0x2b, "\\zxcvbnm,./", "|ZXCVBNM<>?"},
        {0x39, " ", " "},
    };
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        for (size_t i = 0; rows[row].plain[i]; i++) {
            if (character == rows[row].plain[i] || character == rows[row].shifted[i])
                return (uint8_t)(rows[row].first + i);
        }
    }
    bool is_control_letter = character >= 1 && character <= 26;
    return is_control_letter ? scan_code_of((uint8_t)('a' + character - 1)) : 0;
}

/* `sequence` is what follows the escape and its bracket. Returns 0 if it is not known. */
static uint8_t scan_code_of_sequence(const char *sequence) {
    static const struct {
        char sequence[4];
        uint8_t scan_code;
    } keys[] = {
        {"A", 0x48},   {"B", 0x50},   {"C", 0x4d},   {"D", 0x4b},   /* up, down, right, left */
        {"H", 0x47},   {"1~", 0x47},  {"F", 0x4f},   {"4~", 0x4f},  /* Home, End */
        {"2~", 0x52},  {"3~", 0x53},  {"5~", 0x49},  {"6~", 0x51},  /* Ins, Del, PgUp, PgDn */
        {"P", 0x3b},   {"Q", 0x3c},   {"R", 0x3d},   {"S", 0x3e},   /* F1 to F4 */
        {"15~", 0x3f}, {"17~", 0x40}, {"18~", 0x41}, {"19~", 0x42}, /* F5 to F8 */
        {"20~", 0x43}, {"21~", 0x44},                               /* F9, F10 */
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(keys[i].sequence, sequence) == 0)
            return keys[i].scan_code;
    }
    return 0;
}

static bool read_byte(Pc *pc, unsigned patience, uint8_t *byte) {
    PcKeyboard *keyboard = &pc->keyboard;
    if (keyboard->has_byte) {
        keyboard->has_byte = false;
        *byte = keyboard->byte;
        return true;
    }
    ConsoleInput input = console_read(patience, byte);
    if (input == CONSOLE_INTERRUPTED)
        pc_stop(pc, PC_INTERRUPTED);
    if (input == CONSOLE_ENDED)
        keyboard->has_ended = true;
    return input == CONSOLE_BYTE;
}

static void offer_character(PcKeyboard *keyboard, uint8_t character) {
    keyboard->key = (PcKey){character, scan_code_of(character)};
    keyboard->has_key = true;
}

/* Returns false if the escape was a key by itself. */
static bool read_escape_sequence(Pc *pc) {
    PcKeyboard *keyboard = &pc->keyboard;
    uint8_t byte;
    if (!read_byte(pc, WITHIN_KEY, &byte))
        return false;
    if (byte != '[' && byte != 'O') {
        keyboard->byte = byte;
        keyboard->has_byte = true;
        return false;
    }
    char sequence[8] = "";
    for (size_t i = 0; i < sizeof sequence - 1 && read_byte(pc, WITHIN_KEY, &byte); i++) {
        sequence[i] = (char)byte;
        if (pc_ends_escape_sequence(byte))
            break;
    }
    keyboard->key = (PcKey){0, scan_code_of_sequence(sequence)};
    keyboard->has_key = keyboard->key.scan_code != 0;
    return true;
}

static uint8_t read_rest_of_utf8(Pc *pc, uint8_t byte) {
    char bytes[4];
    for (size_t length = 1; length <= sizeof bytes; length++) {
        bytes[length - 1] = (char)byte;
        Text text = {bytes, length};
        uint32_t character;
        if (take_utf8(&text, &character))
            return pc_character_from_unicode(character);
        if (length == sizeof bytes || !read_byte(pc, WITHIN_KEY, &byte))
            break;
    }
    return '?';
}

/* Not every byte makes a key. */
static void interpret_byte(Pc *pc, uint8_t byte) {
    PcKeyboard *keyboard = &pc->keyboard;
    bool completes_line_ending = byte == '\n' && keyboard->follows_return;
    keyboard->follows_return = byte == '\r';
    if (completes_line_ending)
        return;
    if (byte == '\n')
        byte = '\r';
    if (keyboard->is_terminal) {
        if (byte == PC_ESCAPE && read_escape_sequence(pc))
            return;
        if (byte == DELETE)
            byte = '\b';
        if (!is_ascii((char)byte))
            byte = read_rest_of_utf8(pc, byte);
    }
    offer_character(keyboard, byte);
}

/* A program may look for a key now and then as it works, and finish without one. But one that goes
 * on looking after the input has ended is taken to be waiting. */
static void count_look_after_end(Pc *pc) {
    enum { MOST_LOOKS = 10000 };
    pc->keyboard.looks_since_end++;
    if (pc->keyboard.looks_since_end > MOST_LOOKS)
        pc_stop_because(pc, PC_REFUSED,
                        "the program keeps looking for a key, but its input has ended");
}

static bool look_for_key(Pc *pc, unsigned patience) {
    PcKeyboard *keyboard = &pc->keyboard;
    if (keyboard->is_terminal)
        console_begin_keys();
    pc_show_cursor(pc);
    uint8_t byte;
    while (!keyboard->has_key && !pc_has_stopped(pc) && read_byte(pc, patience, &byte))
        interpret_byte(pc, byte);
    if (pc_has_stopped(pc))
        return false;
    if (!keyboard->has_key && keyboard->has_ended)
        count_look_after_end(pc);
    return keyboard->has_key;
}

bool pc_has_key(Pc *pc) {
    return look_for_key(pc, AT_ONCE);
}

bool pc_take_key_if_any(Pc *pc, PcKey *key) {
    PcKeyboard *keyboard = &pc->keyboard;
    /* Short waits make sure that a Ctrl-C which comes just before one is not missed. */
    while (!look_for_key(pc, A_WHILE)) {
        if (keyboard->has_ended || pc_has_stopped(pc))
            return false;
    }
    *key = keyboard->key;
    keyboard->has_key = false;
    return true;
}

bool pc_take_key(Pc *pc, PcKey *key) {
    if (pc_take_key_if_any(pc, key))
        return true;
    if (!pc_has_stopped(pc))
        pc_stop_because(pc, PC_REFUSED, "the program waits for a key, but its input has ended");
    return false;
}

/* What comes from a file or a pipe was not typed too early, so it stays. */
void pc_discard_keys(Pc *pc) {
    PcKeyboard *keyboard = &pc->keyboard;
    if (!keyboard->is_terminal)
        return;
    console_discard_keys();
    keyboard->has_key = false;
    keyboard->has_byte = false;
    keyboard->second_byte = 0;
}
