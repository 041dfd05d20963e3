/* The BIOS's services for the screen, on int 10h, and for the keyboard, on int 16h. There is one
 * display page, so the page number in bh is ignored. */
#include "run/pc/access.h"

/* The row is in the high byte of a register, and the column in its low byte. */
static PcPosition position_in(const Pc *pc, unsigned number) {
    return (PcPosition){pc_high(pc, number), pc_low(pc, number)};
}

static void set_mode(Pc *pc) {
    enum { KEEP_MEMORY = 0x80 };
    uint8_t mode = pc_low(pc, X86_NUMBER_AX) & (uint8_t)~KEEP_MEMORY;
    if (pc_set_video_mode(pc, mode))
        pc_describe(pc, "BIOS set_video_mode(%u)", mode);
    else
        pc_stop_because(pc, PC_REFUSED,
                        "int 10h function 00h (set video mode) asks for graphics mode %02Xh, and "
                        "only text modes are provided; QEMU or DOSBox can run it",
                        mode);
}

static void get_mode(Pc *pc) {
    pc_set_low(pc, X86_NUMBER_AX, pc->screen.mode);
    pc_set_high(pc, X86_NUMBER_AX, pc->screen.columns);
    pc_set_high(pc, X86_NUMBER_BX, 0);
    pc_describe(pc, "BIOS get_video_mode() = %u, %u columns", pc->screen.mode, pc->screen.columns);
}

static void set_cursor_shape(Pc *pc) {
    enum { HIDDEN = 0x2000 };
    uint16_t shape = pc_word(pc, X86_NUMBER_CX);
    pc->screen.cursor_shape = shape;
    ansi_hide_cursor(&pc->screen.ansi, shape & HIDDEN);
    pc_describe(pc, "BIOS set_cursor_shape(0x%04x)", shape);
}

static void set_cursor(Pc *pc) {
    PcPosition position = position_in(pc, X86_NUMBER_DX);
    pc_move_cursor(pc, position);
    pc_describe(pc, "BIOS set_cursor(row %u, column %u)", position.row, position.column);
}

static void get_cursor(Pc *pc) {
    PcPosition cursor = pc->screen.cursor;
    pc_set_high(pc, X86_NUMBER_DX, cursor.row);
    pc_set_low(pc, X86_NUMBER_DX, cursor.column);
    pc_set_word(pc, X86_NUMBER_CX, pc->screen.cursor_shape);
    pc_describe(pc, "BIOS get_cursor() = row %u, column %u", cursor.row, cursor.column);
}

static bool is_whole_screen(const Pc *pc, PcWindow window) {
    return window.top_left.row == 0 && window.top_left.column == 0 &&
           window.bottom_right.row >= PC_ROWS - 1 &&
           window.bottom_right.column >= pc->screen.columns - 1;
}

/* A count of 0 clears the window. */
static void scroll(Pc *pc, int direction, const char *name) {
    PcWindow window = {position_in(pc, X86_NUMBER_CX), position_in(pc, X86_NUMBER_DX)};
    uint8_t attribute = pc_high(pc, X86_NUMBER_BX);
    int count = pc_low(pc, X86_NUMBER_AX);
    if (count == 0 && is_whole_screen(pc, window))
        pc_clear_screen(pc, attribute);
    else
        pc_scroll(pc, window, direction * (count == 0 ? PC_ROWS : count), attribute);
    pc_describe(pc, "BIOS %s(%d, rows %u-%u, columns %u-%u, colour 0x%02x)", name, count,
                window.top_left.row, window.bottom_right.row, window.top_left.column,
                window.bottom_right.column, attribute);
}

static void scroll_up(Pc *pc) {
    scroll(pc, 1, "scroll_up");
}

static void scroll_down(Pc *pc) {
    scroll(pc, -1, "scroll_down");
}

static void write_character_in_colour(Pc *pc) {
    uint8_t character = pc_low(pc, X86_NUMBER_AX);
    uint8_t attribute = pc_low(pc, X86_NUMBER_BX);
    unsigned count = pc_word(pc, X86_NUMBER_CX);
    pc_draw(pc, character, &attribute, count);
    pc_describe(pc, "BIOS write_character(%s, colour 0x%02x, count %u)",
                pc_quote_character(pc, character), attribute, count);
}

static void write_character(Pc *pc) {
    uint8_t character = pc_low(pc, X86_NUMBER_AX);
    unsigned count = pc_word(pc, X86_NUMBER_CX);
    pc_draw(pc, character, NULL, count);
    pc_describe(pc, "BIOS write_character(%s, count %u)", pc_quote_character(pc, character), count);
}

static void teletype(Pc *pc) {
    uint8_t character = pc_low(pc, X86_NUMBER_AX);
    pc_type(pc, character);
    pc_describe(pc, "BIOS teletype(%s)", pc_quote_character(pc, character));
}

static void write_string(Pc *pc) {
    enum { MOVES_CURSOR = 1 << 0, HAS_ATTRIBUTES = 1 << 1 };
    unsigned options = pc_low(pc, X86_NUMBER_AX);
    size_t count = pc_word(pc, X86_NUMBER_CX);
    size_t stride = options & HAS_ATTRIBUTES ? 2 : 1;
    PcPointer place = pc_pointer(pc, CPU_ES, pc_word(pc, X86_NUMBER_BP));
    Span string = pc_read_bytes(pc, place, count * stride);
    PcPosition start = position_in(pc, X86_NUMBER_DX);

    PcPosition cursor = pc->screen.cursor;
    pc_move_cursor(pc, start);
    for (size_t i = 0; i < string.size; i += stride) {
        PcCell cell = {string.data[i], pc_low(pc, X86_NUMBER_BX)};
        if (options & HAS_ATTRIBUTES)
            cell.attribute = string.data[i + 1];
        pc_type_in_colour(pc, cell);
    }
    if (!(options & MOVES_CURSOR))
        pc_move_cursor(pc, cursor);
    pc_describe(pc, "BIOS write_string(%s, row %u, column %u)", pc_quote(pc, string), start.row,
                start.column);
}

void pc_provide_video(Pc *pc) {
    pc_provide(pc, PC_VIDEO_VECTOR, 0x00, set_mode);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x01, set_cursor_shape);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x02, set_cursor);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x03, get_cursor);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x06, scroll_up);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x07, scroll_down);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x09, write_character_in_colour);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x0a, write_character);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x0e, teletype);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x0f, get_mode);
    pc_provide(pc, PC_VIDEO_VECTOR, 0x13, write_string);
}

static void give_key(Pc *pc, const char *name, PcKey key) {
    pc_set_low(pc, X86_NUMBER_AX, key.character);
    pc_set_high(pc, X86_NUMBER_AX, key.scan_code);
    if (key.character == 0)
        pc_describe(pc, "BIOS %s() = scan code 0x%02x", name, key.scan_code);
    else
        pc_describe(pc, "BIOS %s() = %s", name, pc_quote_character(pc, key.character));
}

static void read_key(Pc *pc) {
    PcKey key;
    if (pc_take_key(pc, &key))
        give_key(pc, "read_key", key);
}

static void peek_key(Pc *pc) {
    bool has_key = pc_has_key(pc);
    pc_set_flag(pc, CPU_ZERO, !has_key);
    if (has_key)
        give_key(pc, "peek_key", pc->keyboard.key);
    else
        pc_describe(pc, "BIOS peek_key() = none");
}

/* A terminal does not say which are held down. */
static void get_shift_keys(Pc *pc) {
    pc_set_low(pc, X86_NUMBER_AX, 0);
    pc_describe(pc, "BIOS get_shift_keys() = 0");
}

void pc_provide_keyboard(Pc *pc) {
    pc_provide(pc, PC_KEYBOARD_VECTOR, 0x00, read_key);
    pc_provide(pc, PC_KEYBOARD_VECTOR, 0x01, peek_key);
    pc_provide(pc, PC_KEYBOARD_VECTOR, 0x02, get_shift_keys);
    pc_provide(pc, PC_KEYBOARD_VECTOR, 0x10, read_key);
    pc_provide(pc, PC_KEYBOARD_VECTOR, 0x11, peek_key);
}
