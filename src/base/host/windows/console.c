/* A console's keyboard is a queue of events, which can be read at any time with no echo. Each key
 * becomes the bytes that a Unix terminal would send. Standard input may also be a pipe, which
 * cannot be waited on and so is looked at often, or a file. */
#include "base/host/console.h"

#include "base/host/interrupts.h"
#include "base/host/windows/win32.h"
#include "base/unicode.h"

/* The numbers are Windows's virtual keys. */
static const struct {
    uint8_t key;
    char sequence[7];
} special_keys[] = {
    {0x21, "\033[5~"},  {0x22, "\033[6~"},                                          /* pages */
    {0x23, "\033[F"},   {0x24, "\033[H"},                                           /* End, Home */
    {0x25, "\033[D"},   {0x26, "\033[A"},   {0x27, "\033[C"},   {0x28, "\033[B"},   /* arrows */
    {0x2d, "\033[2~"},  {0x2e, "\033[3~"},                                          /* Ins, Del */
    {0x70, "\033OP"},   {0x71, "\033OQ"},   {0x72, "\033OR"},   {0x73, "\033OS"},   /* F1 to F4 */
    {0x74, "\033[15~"}, {0x75, "\033[17~"}, {0x76, "\033[18~"}, {0x77, "\033[19~"}, /* F5 to F8 */
    {0x78, "\033[20~"}, {0x79, "\033[21~"},                                         /* F9, F10 */
};

static char character_bytes[8];
static Text unread_bytes; /* of the last key */
static bool cursor_is_hidden;

void console_begin_keys(void) {
    /* Events are neither echoed nor held back until the end of a line. */
}

static void set_cursor_visible(bool is_visible) {
    HANDLE screen = GetStdHandle(STD_OUTPUT_HANDLE);
    CONSOLE_CURSOR_INFO cursor;
    if (!GetConsoleCursorInfo(screen, &cursor))
        return;
    cursor.bVisible = is_visible;
    SetConsoleCursorInfo(screen, &cursor);
}

static BOOL WINAPI show_cursor_on_event(DWORD event) {
    (void)event;
    set_cursor_visible(true);
    return FALSE;
}

void console_hide_cursor(bool hides) {
    if (hides == cursor_is_hidden)
        return;
    cursor_is_hidden = hides;
    SetConsoleCtrlHandler(show_cursor_on_event, hides);
    set_cursor_visible(!hides);
}

void console_restore(void) {
    console_hide_cursor(false);
}

/* Empty for a key such as Shift. */
static Text bytes_of_key(const KEY_EVENT_RECORD *key) {
    if (key->uChar.UnicodeChar != 0) {
        char *end = put_utf8(character_bytes, key->uChar.UnicodeChar);
        return (Text){character_bytes, (size_t)(end - character_bytes)};
    }
    for (size_t i = 0; i < COUNT_OF(special_keys); i++) {
        if (special_keys[i].key == key->wVirtualKeyCode)
            return text_of(special_keys[i].sequence);
    }
    return TEXT("");
}

static ConsoleInput poll_keyboard(HANDLE keyboard, uint8_t *byte) {
    while (unread_bytes.length == 0) {
        DWORD count;
        if (!GetNumberOfConsoleInputEvents(keyboard, &count))
            return CONSOLE_ENDED;
        if (count == 0)
            return CONSOLE_NOTHING_YET;
        INPUT_RECORD event;
        if (!ReadConsoleInputW(keyboard, &event, 1, &count))
            return CONSOLE_ENDED;
        if (event.EventType == KEY_EVENT && event.Event.KeyEvent.bKeyDown)
            unread_bytes = bytes_of_key(&event.Event.KeyEvent);
    }
    *byte = (uint8_t)unread_bytes.data[0];
    unread_bytes = text_from(unread_bytes, 1);
    return CONSOLE_BYTE;
}

static ConsoleInput poll_stream(HANDLE stream, uint8_t *byte) {
    DWORD available;
    if (PeekNamedPipe(stream, NULL, 0, NULL, &available, NULL) && available == 0)
        return CONSOLE_NOTHING_YET;
    size_t count;
    if (!handle_read((FileHandle)stream, byte, 1, &count) || count == 0)
        return CONSOLE_ENDED;
    return CONSOLE_BYTE;
}

ConsoleInput console_read(unsigned milliseconds, uint8_t *byte) {
    enum { PAUSE = 10 };
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    bool is_keyboard = is_console(input);
    uint64_t deadline = GetTickCount64() + milliseconds;
    for (;;) {
        if (was_interrupted())
            return CONSOLE_INTERRUPTED;
        ConsoleInput found = is_keyboard ? poll_keyboard(input, byte) : poll_stream(input, byte);
        if (found != CONSOLE_NOTHING_YET || GetTickCount64() >= deadline)
            return found;
        if (is_keyboard)
            WaitForSingleObject(input, PAUSE);
        else
            Sleep(PAUSE);
    }
}

void console_discard_keys(void) {
    unread_bytes.length = 0;
    FlushConsoleInputBuffer(GetStdHandle(STD_INPUT_HANDLE));
}

bool console_write(FILE *stream, Span bytes) {
    return stream_write((FileHandle)handle_of_stream(stream), bytes);
}

unsigned console_height(void) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen))
        return 0;
    return (unsigned)(screen.srWindow.Bottom - screen.srWindow.Top + 1);
}
