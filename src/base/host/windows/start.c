/* What a Unix program can take for granted when it starts, and a Windows program must see to.
 *
 * A process gets one line of UTF-16, which it splits itself, and no shell has expanded its
 * wildcards. Its streams would turn each LF into CR LF. And only the linker can give the first
 * thread more than a megabyte or two of stack, so the work is done on a fiber. */
#include "base/host/start.h"

#include "base/host/folders.h"
#include "base/host/signals.h"
#include "base/host/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

typedef struct ProcessStart {
    ProcessMain *run;
    const char *line;
    void *first_fiber;
    int exit_status;
} ProcessStart;

typedef VECTOR(const char *) CommandWords;

Quoting host_quoting(void) {
    return QUOTING_WINDOWS;
}

/* To a user of Windows, a bracket is no wildcard. */
static const char *pattern_of_word(Job *job, const char *word) {
    Bytes pattern = {0};
    for (; *word != '\0'; word++)
        bytes_append_text(job, &pattern, *word == '[' ? TEXT("[[]") : (Text){word, 1});
    return text_copy(&job->arena, bytes_text(&pattern)).data;
}

/* As in a shell, a word stays as it is if it has quotes or matches no file. */
static void add_expanded(Job *job, CommandWords *words, Text written, const char *word) {
    bool is_pattern = word[0] != '-' && strpbrk(word, "*?") && !text_contains(written, '"');
    PathMatches matches = {0};
    if (is_pattern)
        matches = find_matching_paths(job, pattern_of_word(job, word));
    if (matches.count > 0)
        VECTOR_APPEND(job, words, matches.items, matches.count);
    else
        VECTOR_PUSH(job, words, word);
}

/* The program's own path has a simpler rule, in which a backslash means nothing. */
static const char *read_program_word(Job *job, const char *at, Bytes *word) {
    bool is_quoted = false;
    for (; *at != '\0' && (is_quoted || !strchr(" \t", *at)); at++) {
        if (*at == '"')
            is_quoted = !is_quoted;
        else
            VECTOR_PUSH(job, word, (uint8_t)*at);
    }
    return at;
}

static CommandWords split_command_line(Job *job, const char *at) {
    CommandWords words = {0};
    Bytes word = {0};
    at = read_program_word(job, at, &word);
    VECTOR_PUSH(job, &words, text_copy(&job->arena, bytes_text(&word)).data);
    for (;;) {
        const char *start = at + strspn(at, " \t");
        if (*start == '\0')
            return words;
        word.count = 0;
        at = read_quoted_word(job, QUOTING_WINDOWS, start, " \t", &word);
        Text written = {start, (size_t)(at - start)};
        add_expanded(job, &words, written, text_copy(&job->arena, bytes_text(&word)).data);
    }
}

static void run_command_line(Job *job, void *argument) {
    ProcessStart *start = argument;
    CommandWords words = split_command_line(job, start->line);
    start->exit_status = start->run(words.items, words.count);
}

/* A fiber that returned would end its thread. */
static void WINAPI run_on_fiber(void *argument) {
    ProcessStart *start = argument;
    job_run(NULL, run_command_line, start);
    SwitchToFiber(start->first_fiber);
}

int start_process(int argc, char **argv, ProcessMain *run) {
    /* These have lost every character that the system's code page lacks. */
    (void)argc;
    (void)argv;
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* Ctrl-C comes on another thread, so even a process with only one of its own needs this. */
    delay_fatal_signals();

    char *line = utf8_from_wide(GetCommandLineW());
    ProcessStart start = {.run = run, .line = line, .exit_status = EXIT_FAILURE};
    start.first_fiber = ConvertThreadToFiber(NULL);
    void *fiber = CreateFiberEx(0, WINDOWS_STACK_SIZE, 0, run_on_fiber, &start);
    if (line && start.first_fiber && fiber)
        SwitchToFiber(fiber);
    else
        fputs("asm: error: out of memory\n", stderr);
    free(line);
    return start.exit_status;
}
