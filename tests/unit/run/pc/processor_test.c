/* Loading, ending and refusing, and what tests/pc/qemu.sh cannot compare with QEMU. */
#include "unit/run/pc/outcome.h"

#define BOOT_MARK "|times 510 - ($ - $$) db 0|dw 0xaa55"

static void a_com_program_starts_as_under_dos(UNUSED void **state) {
    Outcome outcome = run_com("int 20h", "");
    assert_int_equal(outcome.cpu.ip, 0x100);
    assert_int_equal(REGISTER(outcome, AX), 0);
    assert_int_equal(REGISTER(outcome, CX), 0xff);
    assert_int_equal(REGISTER(outcome, SI), 0x100);
    assert_int_equal(REGISTER(outcome, SP), 0xfffe);
    for (CpuSegment segment = CPU_ES; segment <= CPU_DS; segment++) {
        assert_int_equal(outcome.cpu.segments[segment], REGISTER(outcome, DX));
        assert_int_equal(outcome.cpu.segment_bases[segment], REGISTER(outcome, DX) * 16);
    }
    assert_string_equal(run_com("ret", "").services, "DOS terminate()\n");
}

static Outcome run_with_arguments(const char *const *arguments) {
    Outcome outcome = begin_outcome(PC_COM_PROGRAM, "mov cl, [80h]|inc cx|mov dx, 81h|mov bx, 1|"
                                                    "mov ah, 40h|int 21h|ret");
    outcome.program.arguments = arguments;
    run_on_files(&outcome, TEXT(""));
    end_outcome(&outcome);
    return outcome;
}

static void arguments_become_the_command_tail(UNUSED void **state) {
    assert_string_equal(run_with_arguments((const char *[]){NULL}).written, "\r");
    assert_string_equal(run_with_arguments((const char *[]){"a", "bc", NULL}).written, " a bc\r");
    char longest[127] = "";
    memset(longest, 'x', 125);
    assert_int_equal(strlen(run_with_arguments((const char *[]){longest, NULL}).written), 127);
    longest[125] = 'x';
    assert_has(run_with_arguments((const char *[]){longest, NULL}).message, "room for only 126");
}

static void sizes_are_checked(UNUSED void **state) {
    run_com("ret|times 65277 db 1", "");
    assert_has(run_lines(PC_COM_PROGRAM, "ret|times 65278 db 1", "").message,
               "the program has 65279 bytes, and a .COM program can have at most 65278");
    assert_has(run_lines(PC_COM_PROGRAM, "", "").message, "the program is empty");
}

static void a_boot_sector_starts_as_from_the_bios(UNUSED void **state) {
    Outcome outcome = run_lines(PC_BOOT_SECTOR, "jmp $" BOOT_MARK, "");
    assert_int_equal(outcome.status, PC_EXITED);
    assert_string_equal(outcome.message, "");
    assert_int_equal(outcome.cpu.segments[CPU_CS], 0);
    assert_int_equal(outcome.cpu.ip, 0x7c00);
    assert_int_equal(REGISTER(outcome, DX), 0x80);

    outcome = run_lines(PC_BOOT_SECTOR, "jmp $", "");
    assert_int_equal(outcome.status, PC_EXITED);
    assert_has(outcome.message, "a PC would not boot this");
    assert_has(run_lines(PC_BOOT_SECTOR, "jmp $|times 510 db 0", "").message, "would not boot");
}

static void only_one_sector_is_loaded(UNUSED void **state) {
    const char *jump = "jmp later" BOOT_MARK "|later: jmp $";
    Outcome outcome = assert_stops(PC_BOOT_SECTOR, jump, PC_REFUSED,
                                   "goes to 0000:7e00, which is beyond the first 512 bytes");
    assert_int_equal(outcome.cpu.ip, 0x7c00);
    outcome = run_lines(PC_BOOT_SECTOR, "mov ax, [later]|jmp $" BOOT_MARK "|later: dw 5", "");
    assert_int_equal(REGISTER(outcome, AX), 0);
    assert_stops(PC_BOOT_SECTOR, "nop" BOOT_MARK, PC_REFUSED, "end its code with 'jmp $'");
}

static void the_last_instruction_is_blamed_for_a_missing_exit(UNUSED void **state) {
    Outcome outcome = assert_refused("mov ah, 2|mov dl, 'x'|int 21h", "runs on past its end");
    assert_string_equal(outcome.written, "x");
    assert_int_equal(outcome.cpu.ip, 0x104);
    assert_refused("nop|db 0xb8, 1", "runs on past its end");
    outcome = assert_refused("push 0x4000|ret", "goes to 1000:4000, where nothing was loaded");
    assert_int_equal(REGISTER(outcome, SP), 0xfffc);
    assert_refused("jmp 0:0", "goes to 0000:0000");
    assert_refused("jmp 0xffff:0", "restart");
}

static void halting_for_good_is_an_exit(UNUSED void **state) {
    static const char *const endings[] = {
        "jmp $",         "cli|hlt",          "stc|jc $",
        "x: hlt|jmp x",  "x: sti|hlt|jmp x", "x: hlt|nop|jmp near x",
        "x: jmp 1000h:x"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        assert_int_equal(run_com(endings[i], "").exit_status, 0);
    assert_int_equal(
        run_com("mov cx, 3|x: hlt|loop x|loop $|mov ax, 4c07h|int 21h", "").exit_status, 7);
    assert_refused("mov ax, 251ch|mov dx, tick|int 21h|jmp $|tick: iret",
                   "waits for its handler of int 1Ch (timer tick)");
}

static void later_instructions_are_named(UNUSED void **state) {
    static const char *const cases[][2] = {
        {"mov eax, 1", "'mov eax, 1' needs a 386"},
        {"mov al, [ebx]", "needs a 386"},
        {"movzx ax, bl", "'movzx ax, bl' needs a 386"},
        {"imul ax, bx", "needs a 386"},
        {"mov ax, fs", "needs a 386"},
        {"mov al, [gs:bx]", "needs a 386"},
        {"push fs", "needs a 386"},
        {"pushad", "needs a 386"},
        {"jecxz $", "needs a 386"},
        {"mov cr0, eax", "needs a 386"},
        {"lgdt [bx]", "needs a 286"},
        {"bswap eax", "needs a 486"},
        {"fld1", "'fld1' needs an x87 coprocessor"},
        {"finit", "needs an x87 coprocessor"},
        {"pxor xmm0, xmm0", "needs a processor with SSE2"},
        {"sete al", "QEMU or DOSBox can run it"},
        {"ud2", "'ud2' is an invalid instruction"},
        {"mov cs, ax", "is an invalid instruction"},
        {"db 0xff, 0xff", "the bytes ff ff do not begin an instruction"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome =
            assert_stops(PC_COM_PROGRAM, cases[i][0], PC_BAD_INSTRUCTION, cases[i][1]);
        assert_int_equal(outcome.cpu.ip, 0x100);
    }
    run_com("cmp al, 1|jne x|times 200 int3|x: ret", "");
}

static void ports_are_refused_by_number(UNUSED void **state) {
    assert_refused("in al, 60h", "reads port 60h");
    assert_refused("out 43h, al", "writes to port 43h");
    assert_refused("mov dx, 3dah|in ax, dx", "reads port 3DAh");
    assert_refused("mov dx, 3c8h|rep outsb", "writes to port 3C8h");
    assert_refused("mov dx, 1f0h|insw", "reads port 1F0h");
}

static void a_divide_error_leaves_the_registers_alone(UNUSED void **state) {
    Outcome outcome =
        assert_stops(PC_COM_PROGRAM, "mov ax, 256|mov bl, 1|div bl", PC_DIVIDE_ERROR, "quotient");
    assert_int_equal(outcome.cpu.ip, 0x105);
    assert_int_equal(REGISTER(outcome, AX), 256);
    assert_int_equal(REGISTER(outcome, SP), 0xfffe);
    assert_stops(PC_COM_PROGRAM, "mov dx, 8000h|mov bx, -1|idiv bx", PC_DIVIDE_ERROR, "quotient");
    assert_stops(PC_COM_PROGRAM, "aam 0", PC_DIVIDE_ERROR, "zero");
}

static void a_handler_can_correct_a_division(UNUSED void **state) {
    Outcome outcome = run_com("mov ax, 2500h|mov dx, correct|int 21h|mov ax, 42|div bl|ret|"
                              "correct: mov bl, 6|iret",
                              "");
    assert_int_equal(REGISTER(outcome, AX), 7);
}

static void words_wrap_round_their_segment(UNUSED void **state) {
    Outcome outcome = run_com("push 3000h|pop ds|mov word [0xffff], 1234h|mov al, [0xffff]|"
                              "mov ah, [0]|mov bx, [0xffff]|ret",
                              "");
    assert_int_equal(REGISTER(outcome, AX), 0x1234);
    assert_int_equal(REGISTER(outcome, BX), 0x1234);
}

/* mov ax, 1234h and retf are put across the end, then run, changed and run again. */
static void code_wraps_round_a_segment_and_round_memory(UNUSED void **state) {
    Outcome outcome = run_com("push 3000h|pop es|mov word [es:0xfffe], 34b8h|"
                              "mov word [es:0], 0cb12h|call 3000h:0xfffe|mov bx, ax|"
                              "inc byte [es:0]|call 3000h:0xfffe|ret",
                              "");
    assert_int_equal(REGISTER(outcome, BX), 0x1234);
    assert_int_equal(REGISTER(outcome, AX), 0x1334);
    outcome = run_com("push 0xffff|pop es|mov word [es:0eh], 34b8h|mov word [es:10h], 0cb12h|"
                      "call 0xffff:0eh|mov bx, ax|inc byte [es:10h]|call 0xffff:0eh|ret",
                      "");
    assert_int_equal(REGISTER(outcome, BX), 0x1234);
    assert_int_equal(REGISTER(outcome, AX), 0x1334);
}

static void code_can_change_itself(UNUSED void **state) {
    Outcome outcome =
        run_com("mov cx, 4|x: add ax, strict word 1|shl word [x + 1], 1|loop x|ret", "");
    assert_int_equal(REGISTER(outcome, AX), 1 + 2 + 4 + 8);
    outcome = run_com("mov cx, 4|x: times 7 db 0x3e|add ax, strict word 1|shl word [$ - 2], 1|"
                      "loop x|ret",
                      "");
    assert_int_equal(REGISTER(outcome, AX), 1 + 2 + 4 + 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_com_program_starts_as_under_dos),
        cmocka_unit_test(arguments_become_the_command_tail),
        cmocka_unit_test(sizes_are_checked),
        cmocka_unit_test(a_boot_sector_starts_as_from_the_bios),
        cmocka_unit_test(only_one_sector_is_loaded),
        cmocka_unit_test(the_last_instruction_is_blamed_for_a_missing_exit),
        cmocka_unit_test(halting_for_good_is_an_exit),
        cmocka_unit_test(later_instructions_are_named),
        cmocka_unit_test(ports_are_refused_by_number),
        cmocka_unit_test(a_divide_error_leaves_the_registers_alone),
        cmocka_unit_test(a_handler_can_correct_a_division),
        cmocka_unit_test(words_wrap_round_their_segment),
        cmocka_unit_test(code_wraps_round_a_segment_and_round_memory),
        cmocka_unit_test(code_can_change_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
