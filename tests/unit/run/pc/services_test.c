/* The services of DOS and the BIOS, when standard input and output are not a terminal. */
#include "unit/run/pc/outcome.h"

#include <signal.h>

static void dos_prints_and_exits(UNUSED void **state) {
    Outcome outcome = run_com("mov dx, s|mov ah, 9|int 21h|mov dl, 0xdb|mov ah, 2|int 21h|"
                              "mov dl, 27h|mov ah, 6|int 21h|mov ax, 4c2ah|int 21h|"
                              "s: db 'Hi', 13, 10, 9, 10, '$'",
                              "");
    assert_string_equal(outcome.written, "Hi\r\n\t\n\xdb'");
    assert_string_equal(outcome.services, "DOS print_string(\"Hi\\r\\n\\t\\n\")\n"
                                          "DOS print_character('\\xdb')\n"
                                          "DOS print_character('\\'')\n"
                                          "DOS exit(42)\n");
    assert_int_equal(outcome.exit_status, 42);
    assert_int_equal(run_com("mov ax, 5|int 21h", "").exit_status, 0);
}

static void long_output_is_neither_wrapped_nor_lost(UNUSED void **state) {
    Outcome outcome = run_com("mov dx, s|mov ah, 9|int 21h|ret|s: times 3000 db 'x'|db '$'", "");
    assert_int_equal(strspn(outcome.written, "x"), 3000);
    assert_int_equal(strlen(outcome.written), 3000);
    assert_has(outcome.services, "xxx\"...)");
}

static void a_string_needs_its_dollar(UNUSED void **state) {
    Outcome outcome = assert_refused("push '$'|mov dx, s|mov ah, 9|int 21h|ret|s: db 'Hi', 0",
                                     "prints up to a '$', and the string at ds:dx (1000:010a)");
    assert_string_equal(outcome.written, "");
}

static void characters_are_read_with_or_without_echo(UNUSED void **state) {
    Outcome outcome = run_com("mov ah, 1|int 21h|mov ah, 7|int 21h|mov ah, 8|int 21h|"
                              "mov ax, 0c01h|int 21h|ret",
                              "abcd");
    assert_string_equal(outcome.written, "ad");
    assert_int_equal(REGISTER(outcome, AX), 0x0c00 + 'd');
    assert_has(outcome.services, "DOS read_character() = 'a'\nDOS read_without_echo() = 'b'\n");
}

static void any_line_ending_is_enter(UNUSED void **state) {
    const char *echo = "x: mov ah, 1|int 21h|cmp al, '.'|jne x|ret";
    assert_string_equal(run_com(echo, "a\nb\r\nc\r\n\n\r.").written, "a\rb\rc\r\r\r.");
}

static void a_line_is_read_into_a_buffer(UNUSED void **state) {
    const char *lines = "mov dx, b|mov ah, 0ah|int 21h|mov bx, [b + 1]|mov cx, [b + 3]|"
                        "mov si, [b + 5]|ret|b: db 4, 0, '.....'";
    Outcome outcome = run_com(lines, "\bax\bbcde\nf");
    assert_string_equal(outcome.written, "ax\b \bbc\r");
    assert_int_equal(REGISTER(outcome, BX), 'a' << 8 | 3);
    assert_int_equal(REGISTER(outcome, CX), 'c' << 8 | 'b');
    assert_int_equal(REGISTER(outcome, SI), '.' << 8 | '\r');
    assert_int_equal(outcome.filled.start, 0x10000 + REGISTER(outcome, DX) + 1);
    assert_int_equal(outcome.filled.size, 5);
    assert_has(outcome.services, "DOS read_line(size 4) = \"abc\"");
    assert_has(run_com(lines, "z").services, "= \"z\"");
    assert_refused(lines, "its input has ended");
    assert_refused("mov dx, b|mov ah, 0ah|int 21h|b: db 0", "put its size there");
}

static void a_filter_copies_its_input(UNUSED void **state) {
    Outcome outcome = run_com("x: mov ah, 3fh|xor bx, bx|mov cx, 3|mov dx, 4000h|stc|int 21h|jc no|"
                              "xchg ax, cx|jcxz done|mov ah, 40h|inc bx|stc|int 21h|jnc x|"
                              "no: int3|done: ret",
                              "ab\ncdefg");
    assert_string_equal(outcome.written, "ab\r\ncdefg");
    assert_has(outcome.services, "DOS read(0, \"ab\\r\", 3) = 3\nDOS write(1, \"ab\\r\", 3) = 3\n");
    assert_refused("mov ah, 40h|mov bx, 5|int 21h", "is given handle 5");
}

static void handle_2_is_standard_error(UNUSED void **state) {
    FILE *errors = tmpfile();
    int saved = redirect(STDERR_FILENO, fileno(errors));
    Outcome outcome = run_lines(
        PC_COM_PROGRAM, "mov ah, 40h|mov bx, 2|mov cx, 2|mov dx, s|int 21h|ret|s: db 'no'", "");
    end_redirection(STDERR_FILENO, saved);
    char written[8] = "";
    assert_int_equal(pread(fileno(errors), written, sizeof written, 0), 2);
    assert_string_equal(written, "no");
    assert_string_equal(outcome.written, "");
    fclose(errors);
}

static void keys_can_be_looked_for(UNUSED void **state) {
    Outcome outcome = run_com("mov ah, 0bh|int 21h|mov ah, 1|int 16h|jz no|mov ah, 0|int 16h|"
                              "mov bx, ax|mov ah, 6|mov dl, 0xff|int 21h|jz no|mov ah, 10h|int 16h|"
                              "mov cx, ax|mov ah, 11h|int 16h|jnz no|mov ah, 6|int 21h|jnz no|"
                              "mov ah, 0bh|int 21h|mov ax, 02ffh|int 16h|ret|no: int3",
                              "Ab\r\n");
    assert_string_equal(outcome.services,
                        "DOS has_input() = yes\nBIOS peek_key() = 'A'\nBIOS read_key() = 'A'\n"
                        "DOS poll_character() = 'b'\nBIOS read_key() = '\\r'\n"
                        "BIOS peek_key() = none\nDOS poll_character() = none\n"
                        "DOS has_input() = no\nBIOS get_shift_keys() = 0\nDOS terminate()\n");
    assert_int_equal(REGISTER(outcome, BX), 0x1e41);
    assert_int_equal(REGISTER(outcome, CX), 0x1c0d);
    assert_int_equal(REGISTER(outcome, AX), 0x0200);
}

static void no_program_waits_after_the_end_of_its_input(UNUSED void **state) {
    assert_refused("mov ah, 0|int 16h", "waits for a key, but its input has ended");
    assert_refused("mov ah, 1|int 21h", "waits for a key, but its input has ended");
    assert_refused("x: mov ah, 1|int 16h|jz x", "keeps looking for a key");
    assert_refused("x: mov ah, 0bh|int 21h|jmp x", "keeps looking for a key");
    assert_refused("x: mov ah, 3fh|mov dx, 4000h|int 21h|jmp x", "keeps looking for a key");
}

static void a_closed_pipe_stops_the_program(UNUSED void **state) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    signal(SIGPIPE, SIG_IGN);
    Outcome outcome = begin_outcome(PC_COM_PROGRAM, "x: type 'y'|jmp x");
    run_on_descriptors(&outcome, STDIN_FILENO, ends[1]);
    end_outcome(&outcome);
    close(ends[1]);
    assert_int_equal(outcome.status, PC_REFUSED);
    assert_has(outcome.problem, "cannot write the program's output");
}

static void a_handler_can_pass_a_call_on(UNUSED void **state) {
    Outcome outcome = run_com("mov ax, 3521h|int 21h|mov [old], bx|mov [old + 2], es|"
                              "mov ax, 2521h|mov dx, hook|int 21h|mov ah, 2|mov dl, 'a'|int 21h|"
                              "pushf|call far [old]|ret|hook: inc dl|jmp far [cs:old]|old: dd 0",
                              "");
    assert_string_equal(outcome.written, "bb");
    assert_true(outcome.cpu.flags & CPU_INTERRUPTS);
    assert_has(outcome.services, "DOS get_vector(0x21) = f000:0021\nDOS set_vector(0x21, 1000:");
}

static void other_services_are_named(UNUSED void **state) {
    static const char *const cases[][2] = {
        {"mov ah, 3dh|int 21h", "int 21h function 3Dh (open file) is not provided"},
        {"mov ah, 0eeh|int 21h", "int 21h (DOS) function EEh is not provided"},
        {"mov ah, 2|int 13h", "int 13h function 02h (read disk sectors) is not provided"},
        {"mov ah, 86h|int 15h", "int 15h function 86h (wait) is not provided"},
        {"mov ax, 13h|int 10h", "graphics mode 13h"},
        {"int 33h", "int 33h (mouse) is not provided"},
        {"int 77h", "int 77h is not provided"},
        {"int 80h", "Linux's system call"},
        {"mov ah, 9|int 21", "if you wrote 'int 21', write 'int 21h'"},
        {"mov ah, 0eh|int 10", "write 'int 10h'"},
        {"int3", "no handler for int 03h (breakpoint)"},
        {"mov al, 127|inc al|into", "no handler for int 04h"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(REGISTER(assert_refused(cases[i][0], cases[i][1]), SP), 0xfffe);
    assert_stops(PC_BOOT_SECTOR, "mov ah, 9|int 21h", PC_REFUSED, "int 21h belongs to DOS");
}

static void the_cursor_and_the_mode_can_be_read(UNUSED void **state) {
    Outcome outcome = run_com("place 3, 79|type 'a'|type 'b'|mov ah, 3|int 10h|mov ah, 0fh|"
                              "int 10h|ret",
                              "");
    assert_int_equal(REGISTER(outcome, DX), 0x0401);
    assert_int_equal(REGISTER(outcome, CX), 0x0607);
    assert_int_equal(REGISTER(outcome, AX), 80 << 8 | 3);
    outcome = run_com("type 'a'|mov ax, 1|int 10h|mov ah, 3|int 10h|mov ah, 0fh|int 10h|"
                      "ret",
                      "");
    assert_int_equal(REGISTER(outcome, DX), 0);
    assert_int_equal(REGISTER(outcome, AX), 40 << 8 | 1);
}

static void placed_text_becomes_lines(UNUSED void **state) {
    Outcome outcome = run_com("mov ax, 3|int 10h|place 5, 2|type 'a'|place 5, 5|type 'b'|"
                              "place 9, 1|type 'c'|place 5, 3|type 'd'|ret",
                              "");
    assert_string_equal(outcome.written, "  a  b\r\n c\r\n  ad");
    outcome = run_com("mov ax, 0900h + 'x'|mov bl, 4|mov cx, 1|int 10h|type 'x'|type 'x'|"
                      "mov ax, 0a00h + '-'|mov cx, 3|int 10h|ret",
                      "");
    assert_string_equal(outcome.written, "xx---");
}

static void a_string_is_written_with_or_without_attributes(UNUSED void **state) {
    Outcome outcome = run_com("mov bp, s|mov cx, 2|mov dx, 0101h|mov ax, 1301h|int 10h|"
                              "mov dx, 0200h|mov ax, 1302h|int 10h|mov ah, 3|int 10h|ret|"
                              "s: db 'abcd'",
                              "");
    assert_string_equal(outcome.written, " ab\r\nac");
    assert_int_equal(REGISTER(outcome, DX), 0x0103);
}

static void screen_memory_is_shown_and_can_be_read(UNUSED void **state) {
    Outcome outcome = run_com("push 0b800h|pop es|xor di, di|mov ax, 1f20h|mov cx, 2000|rep stosw|"
                              "mov word [es:0], 0748h|mov byte [es:4], 'i'|"
                              "mov byte [es:162], '!'|mov byte [es:4000], '?'|"
                              "mov ax, 0601h|mov bh, 70h|mov dx, 184fh|int 10h|mov si, [es:2]|"
                              "mov ax, 0702h|int 10h|mov di, [es:322]|mov bp, [es:2]|ret",
                              "");
    assert_string_equal(outcome.written, "H i\r\n !");
    assert_int_equal(REGISTER(outcome, SI), 0x1f00 + '!');
    assert_int_equal(REGISTER(outcome, DI), 0x1f00 + '!');
    assert_int_equal(REGISTER(outcome, BP), 0x7000 + ' ');
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dos_prints_and_exits),
        cmocka_unit_test(long_output_is_neither_wrapped_nor_lost),
        cmocka_unit_test(a_string_needs_its_dollar),
        cmocka_unit_test(characters_are_read_with_or_without_echo),
        cmocka_unit_test(any_line_ending_is_enter),
        cmocka_unit_test(a_line_is_read_into_a_buffer),
        cmocka_unit_test(a_filter_copies_its_input),
        cmocka_unit_test(handle_2_is_standard_error),
        cmocka_unit_test(keys_can_be_looked_for),
        cmocka_unit_test(no_program_waits_after_the_end_of_its_input),
        cmocka_unit_test(a_closed_pipe_stops_the_program),
        cmocka_unit_test(a_handler_can_pass_a_call_on),
        cmocka_unit_test(other_services_are_named),
        cmocka_unit_test(the_cursor_and_the_mode_can_be_read),
        cmocka_unit_test(placed_text_becomes_lines),
        cmocka_unit_test(a_string_is_written_with_or_without_attributes),
        cmocka_unit_test(screen_memory_is_shown_and_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
