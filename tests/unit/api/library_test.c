/* The library as another program sees it: through asm/asm.h alone. */
#include "asm/asm.h"
#include "unit/unit.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, CALLS_PER_THREAD = 50 };

typedef struct Client {
    TestAllocator allocator;
    char asked[64]; /* for these files */
    char message[MESSAGE_SIZE];
} Client;

static void keep_error(void *user, const AsmDiagnostic *diagnostic) {
    if (diagnostic->severity == ASM_ERROR)
        snprintf(((Client *)user)->message, MESSAGE_SIZE, "%s:%u: %s",
                 diagnostic->file ? diagnostic->file : "", (unsigned)diagnostic->line,
                 diagnostic->message);
}

static bool include(void *user, const char *path, AsmBytes *contents) {
    static const char *const files[][2] = {
        {"lib/one.inc", "db 1\n"}, {"blob", "xyz"}, {"empty", ""}, {"bad.inc", "\ndb missing"}};
    Client *client = user;
    size_t used = strlen(client->asked);
    snprintf(client->asked + used, sizeof client->asked - used, "%s ", path);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (strcmp(path, files[i][0]) == 0) {
            *contents = (AsmBytes){files[i][1], strlen(files[i][1])};
            return true;
        }
    return false;
}

static AsmHost host_of(Client *client) {
    return (AsmHost){client, keep_error, test_allocate, include, 1};
}

static void release(Client *client, AsmBuffer *buffer) {
    test_deallocate(&client->allocator, buffer->bytes);
    *buffer = (AsmBuffer){0};
}

static AsmAssembly flat(const char *text, AsmBuffer *output) {
    static const char *const folders[] = {"lib"};
    return (AsmAssembly){
        .text = text,
        .text_length = strlen(text),
        .source = {ASM_FORMAT_BIN, .include_folders = folders, .include_folder_count = 1},
        .output.buffer = output,
    };
}

static void includes_come_from_the_callback(void **state) {
    (void)state;
    Client client = {0};
    AsmHost host = host_of(&client);
    AsmBuffer code = {0}, rule = {0};
    AsmAssembly assembly =
        flat("%include 'one.inc'\nincbin 'blob', 1\n%include 'empty'\n%include 'one.inc'", &code);
    assembly.dependencies = (AsmDependencies){.output.buffer = &rule, .target = "t"};
    assert_int_equal(asm_assemble(&host, &assembly), ASM_OK);
    assert_int_equal(code.size, 4);
    assert_memory_equal(code.bytes, "\1yz\1", 4);
    assert_string_equal(client.asked, "one.inc lib/one.inc blob empty ");
    assert_true(
        text_equal((Text){(char *)rule.bytes, rule.size}, TEXT("t : lib/one.inc blob empty\n\n")));
    release(&client, &code);
    release(&client, &rule);
    assert_int_equal(client.allocator.live_blocks, 0);
}

static void the_callback_is_asked_last_for_a_file_beside_the_source(void **state) {
    (void)state;
    Client client = {0};
    AsmHost host = host_of(&client);
    AsmBuffer code = {0};
    AsmAssembly assembly = flat("%include 'one.inc'\n%include 'one.inc'", &code);
    assembly.path = "lib/main.asm";
    assembly.source.include_folders = (const char *[]){"other"};
    assert_int_equal(asm_assemble(&host, &assembly), ASM_OK);
    assert_int_equal(code.size, 2);
    assert_string_equal(client.asked, "one.inc other/one.inc lib/one.inc ");
    release(&client, &code);
}

static void assert_refused(const char *text, const char *start) {
    Client client = {0};
    AsmHost host = host_of(&client);
    AsmBuffer code = {0};
    AsmAssembly assembly = text ? flat(text, &code) : (AsmAssembly){0};
    assert_int_equal(asm_assemble(&host, &assembly), ASM_FAILED);
    if (!text_starts_with(text_of(client.message), text_of(start)))
        fail_msg("expected '%s' to start '%s'", start, client.message);
    assert_null(code.bytes);
    assert_int_equal(client.allocator.live_blocks, 0);
}

static void errors_are_reported_and_leave_nothing(void **state) {
    (void)state;
    assert_refused("nop\n%fatal stop", "text:2: stop");
    assert_refused("%include 'bad.inc'", "bad.inc:2: ");
    assert_refused("incbin '" __FILE__ "'", "text:1: cannot find");
    assert_refused(NULL, ":0: there is nothing to assemble");
}

static bool count_text(void *user, const char *text, size_t length) {
    (void)text;
    *(size_t *)user += length;
    return true;
}

/* Takes a program through every call that allocates. It asserts nothing, as threads run it. */
static AsmStatus build(Client *client, unsigned number, AsmBuffer *program) {
    char text[128];
    snprintf(text, sizeof text,
             "global _start\n_start: mov edi, %u\njz _start\n%%include 'one.inc'", number);
    AsmHost host = host_of(client);
    AsmBuffer object = {0};
    AsmAssembly assembly = flat(text, &object);
    assembly.source.format = ASM_FORMAT_ELF64;
    assembly.source.debug_information = true;
    AsmStatus status = asm_assemble(&host, &assembly);

    AsmInput input = {.name = "a.o", .contents = {object.bytes, object.size}};
    AsmLink link = {&input, 1, .output.buffer = program};
    status = status ? status : asm_link(&host, &link);
    release(client, &object);

    size_t printed = 0;
    AsmTextOutput output = {&printed, count_text, false};
    AsmDump dump = {"a.out", program->bytes, program->size, .output = output};
    status = status ? status : asm_dump(&host, &dump);
    return status ? status : asm_explain(&host, &(AsmExplain){"call f", .output = output});
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    AsmStatus status = ASM_OUT_OF_MEMORY;
    for (size_t failing = 1; status != ASM_OK; failing++) {
        Client client = {.allocator.failing_allocation = failing};
        AsmBuffer program = {0};
        status = build(&client, 7, &program);
        assert_int_equal(status,
                         allocation_has_failed(&client.allocator) ? ASM_OUT_OF_MEMORY : ASM_OK);
        release(&client, &program);
        assert_int_equal(client.allocator.live_blocks, 0);
    }
}

typedef struct Worker {
    pthread_t thread;
    unsigned first_number, right_answers;
} Worker;

static void *work(void *argument) {
    Worker *worker = argument;
    for (unsigned i = 0; i < CALLS_PER_THREAD; i++) {
        Client client = {0};
        AsmBuffer program = {0};
        unsigned number = worker->first_number + i;
        const uint8_t code[] = {0xbf, (uint8_t)number, 0, 0, 0, 0x74, 0xf9, 1};
        AsmInstruction decoded;
        worker->right_answers += build(&client, number, &program) == ASM_OK &&
                                 memmem(program.bytes, program.size, code, sizeof code) &&
                                 asm_decode(code, sizeof code, 64, 0, &decoded) &&
                                 decoded.length == 5;
        release(&client, &program);
    }
    return NULL;
}

static void calls_on_separate_threads_do_not_meet(void **state) {
    (void)state;
    Worker workers[THREADS] = {0};
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i].first_number = i * CALLS_PER_THREAD;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (unsigned i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].right_answers, CALLS_PER_THREAD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(includes_come_from_the_callback),
        cmocka_unit_test(the_callback_is_asked_last_for_a_file_beside_the_source),
        cmocka_unit_test(errors_are_reported_and_leave_nothing),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(calls_on_separate_threads_do_not_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
