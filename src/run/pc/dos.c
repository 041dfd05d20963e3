/* DOS's services for the console, for interrupt vectors and for ending, on int 21h and int 20h. */
#include "base/host/terminal.h"
#include "run/pc/access.h"

/* Most buffers and strings are at ds:dx. */
static PcPointer argument_pointer(const Pc *pc) {
    return pc_pointer(pc, CPU_DS, pc_word(pc, X86_NUMBER_DX));
}

/* Ending */

static void terminate(Pc *pc) {
    pc_describe(pc, "DOS terminate()");
    pc_exit(pc, 0);
}

static void exit_with_status(Pc *pc) {
    uint8_t status = pc_low(pc, X86_NUMBER_AX);
    pc_describe(pc, "DOS exit(%u)", status);
    pc_exit(pc, status);
}

/* Printing. Both leave the last character that they dealt with in al, as DOS does. */

static void print_character(Pc *pc) {
    uint8_t character = pc_low(pc, X86_NUMBER_DX);
    pc_type(pc, character);
    pc_set_low(pc, X86_NUMBER_AX, character);
    pc_describe(pc, "DOS print_character(%s)", pc_quote_character(pc, character));
}

/* A '$' that lies beyond a stretch of unused memory is there by chance, as on the stack. */
static bool find_dollar(const Pc *pc, PcPointer string, unsigned *length) {
    enum { LONGEST_GAP = 256 };
    unsigned gap = 0;
    for (*length = 0; *length < PC_SEGMENT_SIZE && gap < LONGEST_GAP; ++*length) {
        uint32_t address = pc_linear(pc_beyond(string, *length));
        if (pc->memory[address] == '$')
            return true;
        gap = pc->is_set[address] ? 0 : gap + 1;
    }
    return false;
}

static void print_string(Pc *pc) {
    PcPointer place = argument_pointer(pc);
    unsigned length;
    if (!find_dollar(pc, place, &length)) {
        pc_stop_because(pc, PC_REFUSED,
                        "int 21h function 09h prints up to a '$', and the string at ds:dx "
                        "(%04x:%04x) has none; end it with one, as in: db \"Hello$\"",
                        place.segment, place.offset);
        return;
    }
    Span string = pc_read_bytes(pc, place, length);
    pc_type_bytes(pc, string);
    pc_set_low(pc, X86_NUMBER_AX, '$');
    pc_describe(pc, "DOS print_string(%s)", pc_quote(pc, string));
}

/* Reading characters. A key that has none is read in two goes: 0, and then its scan code. */

static bool has_character(Pc *pc) {
    return pc->keyboard.second_byte != 0 || pc_has_key(pc);
}

/* Puts it in al. Returns false if the program has been stopped. */
static bool give_character(Pc *pc, const char *name) {
    PcKey key = {.character = pc->keyboard.second_byte};
    if (key.character == 0 && !pc_take_key(pc, &key))
        return false;
    pc->keyboard.second_byte = key.character == 0 ? key.scan_code : 0;
    pc_set_low(pc, X86_NUMBER_AX, key.character);
    pc_describe(pc, "DOS %s() = %s", name, pc_quote_character(pc, key.character));
    return true;
}

static void read_character(Pc *pc) {
    if (give_character(pc, "read_character"))
        pc_type(pc, pc_low(pc, X86_NUMBER_AX));
}

static void read_without_echo(Pc *pc) {
    give_character(pc, "read_without_echo");
}

static void poll_or_print(Pc *pc) {
    enum { POLL = 0xff };
    if (pc_low(pc, X86_NUMBER_DX) != POLL) {
        print_character(pc);
        return;
    }
    bool is_ready = has_character(pc);
    pc_set_flag(pc, CPU_ZERO, !is_ready);
    if (is_ready) {
        give_character(pc, "poll_character");
    } else {
        pc_set_low(pc, X86_NUMBER_AX, 0);
        pc_describe(pc, "DOS poll_character() = none");
    }
}

static void check_input(Pc *pc) {
    bool is_ready = has_character(pc);
    pc_set_low(pc, X86_NUMBER_AX, is_ready ? UINT8_MAX : 0);
    pc_describe(pc, "DOS has_input() = %s", is_ready ? "yes" : "no");
}

/* Reading lines */

/* Lets the user type and correct up to `room` characters, and returns how many there are. Enter is
 * echoed as a carriage return alone. A last line need not have it. */
static size_t edit_line(Pc *pc, uint8_t *line, size_t room, PcKey first) {
    size_t length = 0;
    PcKey key = first;
    for (bool has_key = true; has_key && key.character != '\r';
         has_key = pc_take_key_if_any(pc, &key)) {
        bool is_text = key.character != '\b' && key.character != 0;
        if (key.character == '\b' && length > 0) {
            length--;
            pc_type_bytes(pc, text_span(TEXT("\b \b")));
        } else if (is_text && length < room) {
            line[length++] = key.character;
            pc_type(pc, key.character);
        }
    }
    if (!pc_has_stopped(pc))
        pc_type(pc, '\r');
    return length;
}

/* The buffer has its size, then the length that was read, then the line and a carriage return. */
static void read_line(Pc *pc) {
    PcPointer buffer = argument_pointer(pc);
    uint8_t size = pc_read_byte(pc, buffer);
    if (size == 0) {
        pc_stop_because(pc, PC_REFUSED,
                        "int 21h function 0Ah can read nothing, as the first byte of the buffer at "
                        "ds:dx (%04x:%04x) is 0; put its size there, as in: db 80, 0",
                        buffer.segment, buffer.offset);
        return;
    }
    PcKey first;
    if (!pc_take_key(pc, &first))
        return;
    uint8_t result[1 + UINT8_MAX];
    uint8_t *line = result + 1;
    size_t length = edit_line(pc, line, size - 1U, first);
    if (pc_has_stopped(pc))
        return;
    result[0] = (uint8_t)length;
    line[length] = '\r';
    pc_fill(pc, pc_beyond(buffer, 1), (Span){result, length + 2});
    pc_describe(pc, "DOS read_line(size %u) = %s", size, pc_quote(pc, (Span){line, length}));
}

static void discard_and_read(Pc *pc) {
    static const uint8_t reading_functions[] = {0x01, 0x06, 0x07, 0x08, 0x0a};
    uint8_t function = pc_low(pc, X86_NUMBER_AX);
    pc_discard_keys(pc);
    if (memchr(reading_functions, function, sizeof reading_functions))
        pc_serve(pc, PC_DOS_VECTOR, function);
    else
        pc_describe(pc, "DOS discard_input()");
}

/* Handles. All three are the console, for reading and for writing. */

enum { ERROR_HANDLE = 2 };

static bool check_handle(Pc *pc, const char *function) {
    unsigned handle = pc_word(pc, X86_NUMBER_BX);
    if (handle > ERROR_HANDLE)
        pc_stop_because(pc, PC_REFUSED,
                        "int 21h function %s is given handle %u in bx, and only the console's are "
                        "provided: 0 for input, 1 for output and 2 for errors",
                        function, handle);
    return handle <= ERROR_HANDLE;
}

static void succeed_with_count(Pc *pc, size_t count) {
    pc_set_word(pc, X86_NUMBER_AX, (unsigned)count);
    pc_set_flag(pc, CPU_CARRY, false);
}

static void write_to_handle(Pc *pc) {
    if (!check_handle(pc, "40h (write)"))
        return;
    unsigned handle = pc_word(pc, X86_NUMBER_BX);
    Span bytes = pc_read_bytes(pc, argument_pointer(pc), pc_word(pc, X86_NUMBER_CX));
    bool errors_go_to_screen = pc->screen.ansi.is_on && is_terminal(stderr);
    if (handle == ERROR_HANDLE && !errors_go_to_screen)
        pc_send(pc, stderr, bytes);
    else
        pc_type_bytes(pc, bytes);
    succeed_with_count(pc, bytes.size);
    pc_describe(pc, "DOS write(%u, %s, %zu) = %zu", handle, pc_quote(pc, bytes), bytes.size,
                bytes.size);
}

/* DOS ends its input with Ctrl-Z, but here that suspends the program. */
static void take_typed_line(Pc *pc, Bytes *line) {
    enum { LONGEST_LINE = 127, CONTROL_D = 0x04 };
    PcKey first;
    if (!pc_take_key_if_any(pc, &first) || first.character == CONTROL_D)
        return;
    VECTOR_RESERVE(pc->job, line, LONGEST_LINE);
    line->count = edit_line(pc, line->items, LONGEST_LINE, first);
    if (pc_has_stopped(pc))
        return;
    pc_type(pc, '\n');
    bytes_append_text(pc->job, line, TEXT("\r\n"));
}

/* Like a file that DOS redirects, it is not echoed, and its end is a read of no bytes. */
static void take_redirected_line(Pc *pc, Bytes *line, size_t wanted) {
    PcKey key;
    while (line->count < wanted && pc_take_key_if_any(pc, &key)) {
        VECTOR_PUSH(pc->job, line, key.character);
        if (key.character == '\r') {
            VECTOR_PUSH(pc->job, line, '\n');
            return;
        }
    }
}

/* It gives at most one line. What the program has no room for is kept for its next read. */
static void read_from_handle(Pc *pc) {
    if (!check_handle(pc, "3Fh (read)"))
        return;
    PcKeyboard *keyboard = &pc->keyboard;
    size_t wanted = pc_word(pc, X86_NUMBER_CX);
    if (wanted > 0 && keyboard->line_given == keyboard->line.count) {
        keyboard->line.count = 0;
        keyboard->line_given = 0;
        if (keyboard->is_terminal)
            take_typed_line(pc, &keyboard->line);
        else
            take_redirected_line(pc, &keyboard->line, wanted);
    }
    if (pc_has_stopped(pc))
        return;
    Span given = text_span(text_from(bytes_text(&keyboard->line), keyboard->line_given));
    given.size = MIN(given.size, wanted);
    keyboard->line_given += given.size;
    pc_fill(pc, argument_pointer(pc), given);
    succeed_with_count(pc, given.size);
    pc_describe(pc, "DOS read(%u, %s, %zu) = %zu", pc_word(pc, X86_NUMBER_BX), pc_quote(pc, given),
                wanted, given.size);
}

/* Vectors */

static void set_vector(Pc *pc) {
    uint8_t vector = pc_low(pc, X86_NUMBER_AX);
    PcPointer handler = argument_pointer(pc);
    pc_set_handler(pc, vector, handler);
    pc_describe(pc, "DOS set_vector(0x%02x, %04x:%04x)", vector, handler.segment, handler.offset);
}

static void get_vector(Pc *pc) {
    uint8_t vector = pc_low(pc, X86_NUMBER_AX);
    PcPointer handler = pc_handler_of(pc, vector);
    pc_set_segment(pc, CPU_ES, handler.segment);
    pc_set_word(pc, X86_NUMBER_BX, handler.offset);
    pc_describe(pc, "DOS get_vector(0x%02x) = %04x:%04x", vector, handler.segment, handler.offset);
}

void pc_provide_dos(Pc *pc) {
    pc_provide(pc, PC_TERMINATE_VECTOR, PC_ANY_FUNCTION, terminate);
    pc_provide(pc, PC_DOS_VECTOR, 0x00, terminate);
    pc_provide(pc, PC_DOS_VECTOR, 0x01, read_character);
    pc_provide(pc, PC_DOS_VECTOR, 0x02, print_character);
    pc_provide(pc, PC_DOS_VECTOR, 0x06, poll_or_print);
    pc_provide(pc, PC_DOS_VECTOR, 0x07, read_without_echo);
    pc_provide(pc, PC_DOS_VECTOR, 0x08, read_without_echo);
    pc_provide(pc, PC_DOS_VECTOR, 0x09, print_string);
    pc_provide(pc, PC_DOS_VECTOR, 0x0a, read_line);
    pc_provide(pc, PC_DOS_VECTOR, 0x0b, check_input);
    pc_provide(pc, PC_DOS_VECTOR, 0x0c, discard_and_read);
    pc_provide(pc, PC_DOS_VECTOR, 0x25, set_vector);
    pc_provide(pc, PC_DOS_VECTOR, 0x35, get_vector);
    pc_provide(pc, PC_DOS_VECTOR, 0x3f, read_from_handle);
    pc_provide(pc, PC_DOS_VECTOR, 0x40, write_to_handle);
    pc_provide(pc, PC_DOS_VECTOR, 0x4c, exit_with_status);
}
