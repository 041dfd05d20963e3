/* Programs that run in a process of their own, on a pseudo-terminal whose other end we hold. */
#include "base/host/interrupts.h"
#include "unit/run/pc/outcome.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>

enum { PATIENCE_IN_MILLISECONDS = 20000 };

/* Prints a prompt once the terminal is giving single keys. */
#define READY "mov ah, 1|int 16h|type '>'|"

#define HIDE_CURSOR "\033[?25l"
#define SHOW_CURSOR "\033[?25h"

typedef struct Session {
    int ours, theirs;
    pid_t child;
} Session;

/* The child's exit status is its PcStatus. */
static Session start(const char *lines, unsigned short rows, bool catches_interrupts) {
    Session session = {.ours = posix_openpt(O_RDWR | O_NOCTTY)};
    assert_true(session.ours >= 0 && grantpt(session.ours) == 0 && unlockpt(session.ours) == 0);
    session.theirs = open(ptsname(session.ours), O_RDWR | O_NOCTTY);
    struct termios settings;
    assert_int_equal(tcgetattr(session.theirs, &settings), 0);
    settings.c_oflag &= ~(tcflag_t)OPOST; /* so that we see the bytes as they were written */
    tcsetattr(session.theirs, TCSANOW, &settings);
    ioctl(session.theirs, TIOCSWINSZ, &(struct winsize){.ws_row = rows, .ws_col = 80});

    Outcome outcome = begin_outcome(PC_COM_PROGRAM, lines);
    fflush(stdout);
    session.child = fork();
    assert_true(session.child >= 0);
    if (session.child == 0) {
        close(session.ours);
        setpgid(0, 0); /* a group with no parent outside it cannot be suspended */
        signal(SIGINT, SIG_DFL);
        signal(SIGTSTP, SIG_DFL);
        if (catches_interrupts)
            catch_interrupts();
        run_on_descriptors(&outcome, session.theirs, session.theirs);
        _exit((int)outcome.status);
    }
    end_outcome(&outcome);
    return session;
}

static void expect(const Session *session, const char *expected) {
    char seen[OUTCOME_TEXT_SIZE] = "";
    struct pollfd request = {.fd = session->ours, .events = POLLIN};
    for (size_t i = 0; expected[i] && poll(&request, 1, PATIENCE_IN_MILLISECONDS) > 0; i++)
        assert_int_equal(read(session->ours, &seen[i], 1), 1);
    assert_string_equal(seen, expected);
}

static void press(const Session *session, const char *keys) {
    assert_int_equal(write(session->ours, keys, strlen(keys)), strlen(keys));
}

static bool reads_lines(const Session *session) {
    struct termios settings;
    assert_int_equal(tcgetattr(session->theirs, &settings), 0);
    return (settings.c_lflag & ICANON) && (settings.c_lflag & ECHO);
}

/* Returns what waitpid says, having checked that the terminal is as it was and has no more. */
static int finish(const Session *session) {
    int status;
    assert_int_equal(waitpid(session->child, &status, 0), session->child);
    assert_true(reads_lines(session));
    assert_int_equal(write(session->theirs, "$", 1), 1);
    expect(session, "$");
    close(session->theirs);
    close(session->ours);
    return status;
}

static void assert_shows(const char *lines, unsigned short rows, const char *expected) {
    Session session = start(lines, rows, false);
    expect(&session, expected);
    assert_int_equal(WEXITSTATUS(finish(&session)), PC_EXITED);
}

static void plain_text_needs_no_sequences(UNUSED void **state) {
    assert_shows("mov dx, s|mov ah, 9|int 21h|ret|s: db 'a', 13, 10, 'b', 10, 201, 1, 255, '$'", 25,
                 "a\r\nb\r\n╔☺\u00a0\r\n");
    assert_shows("ret", 25, "");
}

static void colours_and_places_are_sequences(UNUSED void **state) {
    assert_shows("mov ax, 3|int 10h|mov ah, 1|mov cx, 2000h|int 10h|place 2, 4|"
                 "mov ax, 0900h + 'x'|mov bl, 1eh|mov cx, 2|int 10h|place 0, 0|"
                 "type 'y'|ret",
                 25,
                 "\033[H\033[2J" HIDE_CURSOR "\n\n\033[5G\033[93;44mxx\033[0m\033[2A\ry"
                 "\r\n\n\n" SHOW_CURSOR);
    assert_shows("push 0b800h|pop es|mov word [es:2], 0441h|ret", 25,
                 "\033[2G\033[31;40mA\033[0m\r\n");
}

static void a_short_terminal_keeps_its_top_row(UNUSED void **state) {
    assert_shows("place 3, 0|type 'a'|place 0, 0|type 'b'|ret", 3, "\n\na\033[2A\rb\r\n\n\n\n");
}

static void a_programs_own_sequences_are_passed_on(UNUSED void **state) {
    assert_shows("mov dx, s|mov ah, 9|int 21h|ret|s: db 27, '[1;31ma', 27, 'b$'", 25,
                 "\033[1;31mab\r\n");
}

static void keys_come_singly_and_unechoed(UNUSED void **state) {
    Session session = start(READY "x: mov ah, 0|int 16h|push ax|mov dl, ah|add dl, '0'|mov ah, 2|"
                                  "int 21h|pop dx|int 21h|cmp dl, 'q'|jne x|ret",
                            25, false);
    expect(&session, ">");
    assert_false(reads_lines(&session));
    press(&session, "1");
    expect(&session, "21");
    press(&session, "\033[A");
    expect(&session, "x ");
    press(&session, "é");
    expect(&session, "0é");
    press(&session, "q");
    expect(&session, "@q\r\n");
    assert_int_equal(WEXITSTATUS(finish(&session)), PC_EXITED);
}

static void a_line_can_be_corrected(UNUSED void **state) {
    Session session = start(READY "x: mov ah, 3fh|mov dx, 4000h|int 21h|xchg ax, cx|jcxz done|"
                                  "mov ah, 40h|int 21h|jmp x|done: ret",
                            25, false);
    expect(&session, ">");
    press(&session, "ab");
    expect(&session, "ab");
    press(&session, "\177");
    expect(&session, "\033[3G \033[3G");
    press(&session, "c\r");
    expect(&session, "c\r\nac\r\n");
    press(&session, "\004");
    assert_int_equal(WEXITSTATUS(finish(&session)), PC_EXITED);
}

static void a_signal_leaves_the_terminal_as_it_was(UNUSED void **state) {
    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        Session session =
            start("mov ah, 1|mov ch, 20h|int 10h|" READY "mov ah, 0|int 16h", 25, false);
        expect(&session, HIDE_CURSOR ">");
        kill(session.child, numbers[i]);
        expect(&session, SHOW_CURSOR);
        assert_int_equal(WTERMSIG(finish(&session)), numbers[i]);
    }
}

static void an_interrupt_that_is_caught_ends_a_wait(UNUSED void **state) {
    Session session = start(READY "mov ah, 0|int 16h|ret", 25, true);
    expect(&session, ">");
    kill(session.child, SIGINT);
    expect(&session, "\r\n");
    assert_int_equal(WEXITSTATUS(finish(&session)), PC_INTERRUPTED);
}

static void a_suspended_program_gives_the_terminal_back(UNUSED void **state) {
    Session session = start(READY "mov ah, 8|int 21h|ret", 25, false);
    expect(&session, ">");
    for (int round = 0; round < 2; round++) {
        int status;
        kill(session.child, SIGTSTP);
        assert_int_equal(waitpid(session.child, &status, WUNTRACED), session.child);
        assert_true(WIFSTOPPED(status));
        assert_true(reads_lines(&session));
        kill(session.child, SIGCONT);
        for (int waited = 0; waited < PATIENCE_IN_MILLISECONDS && reads_lines(&session); waited++)
            poll(NULL, 0, 1);
        assert_false(reads_lines(&session));
    }
    press(&session, "a");
    expect(&session, "\r\n");
    assert_int_equal(WEXITSTATUS(finish(&session)), PC_EXITED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_text_needs_no_sequences),
        cmocka_unit_test(colours_and_places_are_sequences),
        cmocka_unit_test(a_short_terminal_keeps_its_top_row),
        cmocka_unit_test(a_programs_own_sequences_are_passed_on),
        cmocka_unit_test(keys_come_singly_and_unechoed),
        cmocka_unit_test(a_line_can_be_corrected),
        cmocka_unit_test(a_signal_leaves_the_terminal_as_it_was),
        cmocka_unit_test(an_interrupt_that_is_caught_ends_a_wait),
        cmocka_unit_test(a_suspended_program_gives_the_terminal_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
