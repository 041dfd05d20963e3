/* Random bytes as programs. Whatever they do, each step ends, and one that stops the program says
 * why and leaves the registers alone. The environment's PC_SEEDS says how many to try. */
#include "unit/run/pc/outcome.h"
#include "x86/decode.h"

enum { USUAL_SEEDS = 300, IMAGE_SIZE = 2048, MOST_STEPS = 5000 };

typedef struct Trial {
    uint64_t seed;
    unsigned long steps, services, faults;
} Trial;

/* An instruction that is likely to run, and to go on to the next. */
static void draw_instruction(Job *job, uint64_t *seed, Bytes *image) {
    enum { IN_OR_OUT = 0xe4, INS_OR_OUTS = 0x6c };
    for (;;) {
        uint8_t bytes[sizeof(uint64_t)];
        store_le(bytes, next_random(seed), sizeof bytes);
        X86Decoded decoded;
        if (!x86_decode((Span){bytes, sizeof bytes}, 16, &decoded) || decoded.prefix_count > 0)
            continue;
        bool uses_port = (bytes[0] & 0xf4) == IN_OR_OUT || (bytes[0] & 0xfc) == INS_OR_OUTS;
        bool is_old = text_ends_with(text_of(x86_strings + decoded.form->feature), TEXT("86")) &&
                      decoded.form->level <= X86_LEVEL_186;
        if (is_old && !uses_port && x86_flow_of(&decoded) == X86_FLOW_NEXT) {
            bytes_append(job, image, bytes, decoded.length);
            return;
        }
    }
}

/* It sets ax, bx, cx and dx, often to small values, and es to the screen. */
static void draw_service_call(Job *job, uint64_t *seed, Bytes *image) {
    static const uint8_t calls[][2] = {
        {0x21, 0x01}, {0x21, 0x02}, {0x21, 0x06}, {0x21, 0x09}, {0x21, 0x0a}, {0x21, 0x0b},
        {0x21, 0x0c}, {0x21, 0x25}, {0x21, 0x35}, {0x21, 0x3f}, {0x21, 0x40}, {0x10, 0x00},
        {0x10, 0x01}, {0x10, 0x02}, {0x10, 0x03}, {0x10, 0x06}, {0x10, 0x07}, {0x10, 0x09},
        {0x10, 0x0a}, {0x10, 0x0e}, {0x10, 0x13}, {0x16, 0x00}, {0x16, 0x01},
    };
    static const uint16_t masks[] = {0x0001, 0x0007, 0x01ff, 0x1f7f, 0xffff};
    enum { MOV_TO_AX = 0xb8, MOV_TO_AH = 0xb4, INT = 0xcd, PUSH = 0x68, POP_ES = 0x07 };
    for (unsigned number = X86_NUMBER_AX; number <= X86_NUMBER_BX; number++) {
        uint16_t mask = masks[next_random(seed) % COUNT_OF(masks)];
        if (number == X86_NUMBER_BX)
            mask &= 0xfffd; /* a write to handle 2 would get into the test's log */
        bytes_append_le(job, image, MOV_TO_AX + number, 1);
        bytes_append_le(job, image, next_random(seed) & mask, 2);
    }
    const uint8_t *call = calls[next_random(seed) % COUNT_OF(calls)];
    const uint8_t rest[] = {PUSH, 0x00, 0xb8, POP_ES, MOV_TO_AH, call[1], INT, call[0]};
    bytes_append(job, image, rest, sizeof rest);
}

/* Left wholly to chance, few programs would get far. So some have only a few random bytes. */
static void draw_image(Job *job, uint64_t *seed, Bytes *image) {
    uint64_t rarity_of_bytes = (uint64_t)1 << next_random(seed) % 10;
    while (image->count < IMAGE_SIZE) {
        if (next_random(seed) % rarity_of_bytes == 0)
            bytes_append_le(job, image, next_random(seed), 1);
        else if (next_random(seed) % 16 == 0)
            draw_service_call(job, seed, image);
        else
            draw_instruction(job, seed, image);
    }
}

static bool have_same_registers(const CpuState *a, const CpuState *b) {
    return a->ip == b->ip && a->flags == b->flags &&
           memcmp(a->general, b->general, sizeof a->general) == 0 &&
           memcmp(a->segments, b->segments, sizeof a->segments) == 0;
}

static void run_trial(Job *job, void *argument) {
    Trial *trial = argument;
    uint64_t seed = trial->seed;
    Bytes image = {0};
    draw_image(job, &seed, &image);
    PcProgramKind kind = trial->seed % 4 == 0 ? PC_BOOT_SECTOR : PC_COM_PROGRAM;
    Pc *pc = pc_new(job, &(PcProgram){kind, "random", bytes_span(&image), NULL});
    pc_describe_services(pc);
    for (unsigned i = 0; i < MOST_STEPS; i++) {
        CpuState before = *pc_cpu(pc);
        const PcStep *step = pc_step(pc);
        trial->steps++;
        trial->services += step->service.length > 0;
        trial->faults += step->filled.start + step->filled.size > pc_memory(pc).size;
        if (step->status != PC_RUNNING) {
            trial->faults += !have_same_registers(&before, pc_cpu(pc));
            trial->faults += step->status != PC_EXITED && !step->problem;
            return;
        }
    }
}

static void random_programs_do_no_harm(UNUSED void **state) {
    const char *wanted = getenv("PC_SEEDS");
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : USUAL_SEEDS;
    FILE *keys = tmpfile(), *screen = tmpfile();
    uint64_t key_seed = 0;
    for (int i = 0; i < 1000; i++)
        fputc((int)(next_random(&key_seed) % 256), keys);
    fflush(keys);

    Trial trial = {0};
    fflush(stdout);
    int saved_input = redirect(STDIN_FILENO, fileno(keys));
    int saved_output = redirect(STDOUT_FILENO, fileno(screen));
    for (; trial.seed < seeds && trial.faults == 0; trial.seed++) {
        lseek(STDIN_FILENO, (off_t)(trial.seed % 1000), SEEK_SET);
        lseek(STDOUT_FILENO, 0, SEEK_SET);
        trial.faults += job_run(NULL, run_trial, &trial) != ASM_OK;
    }
    end_redirection(STDOUT_FILENO, saved_output);
    end_redirection(STDIN_FILENO, saved_input);
    fclose(keys);
    fclose(screen);
    if (trial.faults > 0)
        fail_msg("seed %lu", (unsigned long)trial.seed - 1);
    print_message("%lu steps, of which %lu were services\n", trial.steps, trial.services);
    assert_true(trial.services > seeds);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
