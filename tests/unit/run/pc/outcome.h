/* Assembles a few lines and runs them on a PC, with files for its standard input and output. Lines
 * are separated by |. */
#ifndef UNIT_RUN_PC_OUTCOME_H
#define UNIT_RUN_PC_OUTCOME_H

#include "asm/assemble.h"
#include "run/pc/pc.h"
#include "unit/unit.h"
#include "x86/registers.h"

#include <stdlib.h>
#include <unistd.h>

enum { OUTCOME_TEXT_SIZE = 4096 };

typedef struct Outcome {
    PcProgram program;
    unsigned most_steps;

    PcStatus status;
    uint8_t exit_status;
    CpuState cpu;
    PcRange filled; /* the last that was not empty */
    char problem[MESSAGE_SIZE];
    char message[MESSAGE_SIZE]; /* the last that was reported */
    char written[OUTCOME_TEXT_SIZE];
    char transcript[OUTCOME_TEXT_SIZE];
    char services[OUTCOME_TEXT_SIZE]; /* a line for each */
} Outcome;

/* The lines may use the macros `place ROW, COLUMN` and `type CHARACTER`. */
static inline AsmBuffer assemble_for_pc(PcProgramKind kind, const char *lines) {
    const char *macros = "%macro place 2|mov dx, %1 * 256 + %2|mov ah, 2|int 10h|%endmacro|"
                         "%macro type 1|mov ax, 0e00h + %1|int 10h|%endmacro";
    char text[OUTCOME_TEXT_SIZE], message[MESSAGE_SIZE] = "";
    int origin = kind == PC_COM_PROGRAM ? PC_COM_ORIGIN : PC_BOOT_ORIGIN;
    snprintf(text, sizeof text, "bits 16|org %d|%s|%s", origin, macros, lines);
    for (char *bar = strchr(text, '|'); bar; bar = strchr(bar, '|'))
        *bar = '\n';
    AsmBuffer image = {0};
    AsmAssembly request = {.text = text, .source.format = ASM_FORMAT_BIN, .output.buffer = &image};
    if (asm_assemble(&(AsmHost){.user = message, .report = keep_message}, &request) != ASM_OK)
        fail_msg("%s, in: %s", message, lines);
    return image;
}

static inline void append_to(char *all, Text text, const char *ending) {
    size_t length = strlen(all);
    if (text.length > 0)
        snprintf(all + length, OUTCOME_TEXT_SIZE - length, "%.*s%s", TEXT_ARGS(text), ending);
}

static inline void run_to_end(Job *job, void *argument) {
    Outcome *outcome = argument;
    Pc *pc = pc_new(job, &outcome->program);
    pc_describe_services(pc);
    for (unsigned i = 0; i < outcome->most_steps && outcome->status == PC_RUNNING; i++) {
        const PcStep *step = pc_step(pc);
        outcome->status = step->status;
        outcome->exit_status = step->exit_status;
        if (step->problem)
            snprintf(outcome->problem, sizeof outcome->problem, "%s", step->problem);
        if (step->filled.size > 0)
            outcome->filled = step->filled;
        append_to(outcome->transcript, step->output, "");
        append_to(outcome->services, step->service, "\n");
    }
    outcome->cpu = *pc_cpu(pc);
}

/* Returns a copy of what the descriptor was. */
static inline int redirect(int descriptor, int to) {
    int saved = dup(descriptor);
    assert_true(saved >= 0 && dup2(to, descriptor) >= 0);
    return saved;
}

static inline void end_redirection(int descriptor, int saved) {
    dup2(saved, descriptor);
    close(saved);
}

static inline void run_on_descriptors(Outcome *outcome, int input, int output) {
    fflush(stdout);
    int saved_input = redirect(STDIN_FILENO, input);
    int saved_output = redirect(STDOUT_FILENO, output);
    job_run(&(AsmHost){.user = outcome->message, .report = keep_message}, run_to_end, outcome);
    end_redirection(STDOUT_FILENO, saved_output);
    end_redirection(STDIN_FILENO, saved_input);
}

static inline void run_on_files(Outcome *outcome, Text input) {
    FILE *keys = tmpfile(), *screen = tmpfile();
    assert_true(keys && screen);
    fwrite(input.data, 1, input.length, keys);
    fflush(keys);
    lseek(fileno(keys), 0, SEEK_SET);
    run_on_descriptors(outcome, fileno(keys), fileno(screen));
    assert_true(pread(fileno(screen), outcome->written, sizeof outcome->written - 1, 0) >= 0);
    fclose(keys);
    fclose(screen);
}

/* The caller frees the image with end_outcome. */
static inline Outcome begin_outcome(PcProgramKind kind, const char *lines) {
    enum { MOST_STEPS = 1000000 };
    AsmBuffer image = assemble_for_pc(kind, lines);
    return (Outcome){.program = {kind, "t.asm", {image.bytes, image.size}, NULL},
                     .most_steps = MOST_STEPS};
}

static inline void end_outcome(Outcome *outcome) {
    free((void *)outcome->program.image.data);
    outcome->program.image = (Span){0};
}

static inline Outcome run_lines(PcProgramKind kind, const char *lines, const char *input) {
    Outcome outcome = begin_outcome(kind, lines);
    run_on_files(&outcome, text_of(input));
    end_outcome(&outcome);
    assert_string_equal(outcome.transcript, outcome.written);
    return outcome;
}

/* A .COM program that must reach its end. */
static inline Outcome run_com(const char *lines, const char *input) {
    Outcome outcome = run_lines(PC_COM_PROGRAM, lines, input);
    if (outcome.status != PC_EXITED)
        fail_msg("status %d, '%s%s', from: %s", outcome.status, outcome.problem, outcome.message,
                 lines);
    return outcome;
}

static inline void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("expected '%s' in '%s'", part, text);
}

static inline Outcome assert_stops(PcProgramKind kind, const char *lines, PcStatus status,
                                   const char *part) {
    Outcome outcome = run_lines(kind, lines, "");
    assert_has(outcome.problem, part);
    assert_int_equal(outcome.status, status);
    return outcome;
}

static inline Outcome assert_refused(const char *lines, const char *part) {
    return assert_stops(PC_COM_PROGRAM, lines, PC_REFUSED, part);
}

#define REGISTER(outcome, NAME) ((outcome).cpu.general[X86_NUMBER_##NAME])

#endif
