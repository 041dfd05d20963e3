/* What `asm run` is handed for a source: an object to link, or a flat program. */
#include "assemble/assemble.h"
#include "assemble/guess.h"
#include "unit/unit.h"

typedef struct Assembled {
    AsmFormat format;
    const Object *object;
    PlacedProgram flat;
} Assembled;

static void fail_on_message(void *user, const AsmDiagnostic *diagnostic) {
    (void)user;
    fail_msg("unexpected: %s", diagnostic->message);
}

static Assembled assemble_as(Job *job, const char *text, AsmFormat format, bool is_guess) {
    job->host.report = fail_on_message;
    AsmInput input = {.kind = ASM_INPUT_FILE, .name = "a.asm", .contents = {text, strlen(text)}};
    AsmLink link = {.inputs = &input, .input_count = 1, .source.debug_information = true};
    Assembled result = {.format = format};
    Object **objects =
        assemble_for_link(job, &link, &input, 1, &result.format, is_guess, &result.flat);
    result.object = objects[0];
    return result;
}

static Assembled guess(Job *job, const char *text) {
    return assemble_as(job, text, ASM_FORMAT_ELF64, true);
}

static const Symbol *symbol_named(const Object *object, const char *name) {
    FOR_EACH (const Symbol, symbol, &object->symbols)
        if (text_equal(symbol->name, text_of(name)))
            return symbol;
    return NULL;
}

JOB_TEST(a_dos_program_comes_with_its_bytes_lines_and_addresses) {
    Assembled result = guess(job, "org 100h\nmov dx, text\nint 21h\nsection .data\ntext: db '$'\n");
    static const uint8_t bytes[] = {0xba, 0x08, 0x01, 0xcd, 0x21, 0, 0, 0, '$'};
    const PlacedProgram *flat = &result.flat;
    assert_null(result.object);
    assert_int_equal(flat->flat_kind, FLAT_DOS_PROGRAM);
    assert_int_equal(flat->origin, 0x100);
    assert_int_equal(flat->image.size, sizeof bytes);
    assert_memory_equal(flat->image.data, bytes, sizeof bytes);

    const PlacedObject *placed = &flat->objects.items[0];
    const SourceLine *interrupt = &placed->object->lines.items[1];
    assert_int_equal(interrupt->line, 3);
    assert_int_equal(interrupt->bits, 16);
    assert_int_equal(placed->addresses[interrupt->section] + interrupt->offset, 0x103);
    const Symbol *text = symbol_named(placed->object, "text");
    assert_non_null(text);
    assert_int_equal(placed->addresses[text->section] + text->value, 0x108);
}

#define SIGNATURE "times 510 - ($ - $$) db 0\ndw 0xaa55\n"

JOB_TEST(each_kind_of_flat_program_is_told_apart) {
    static const struct {
        const char *text;
        FlatKind kind;
        uint64_t origin;
    } cases[] = {
        {"[org 0x7c00]\nhlt\n", FLAT_BOOT_SECTOR, 0x7c00},
        {"bits 16\nmov ax, 0x7c0\nmov ds, ax\n" SIGNATURE, FLAT_BOOT_SECTOR, 0},
        {"jmp $\n" SIGNATURE, FLAT_BOOT_SECTOR, 0},
        {"jz on\npush ds\non: hlt\n" SIGNATURE, FLAT_BOOT_SECTOR, 0},
        {"bits 16\ncli\nbits 64\nmov rax, 1\n" SIGNATURE, FLAT_BOOT_SECTOR, 0},
        {"int 13h\n" SIGNATURE "second: hlt\n", FLAT_BOOT_SECTOR, 0},
        {"org 0x600\nhlt\n" SIGNATURE, FLAT_BOOT_SECTOR, 0x600},
        {"bits 16\nmov ah, 4ch\nint 21h\n", FLAT_DOS_PROGRAM, 0},
        {"global _start\n_start: int 20h\n", FLAT_DOS_PROGRAM, 0},
        {"org 0x8000\nint 10h\n", FLAT_OTHER, 0x8000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Assembled result = guess(job, cases[i].text);
        if (result.flat.objects.count == 0 || result.flat.flat_kind != cases[i].kind)
            fail_msg("mistaken for something else:\n%s", cases[i].text);
        assert_int_equal(result.flat.origin, cases[i].origin);
        assert_int_equal(result.format, ASM_FORMAT_BIN);
    }
}

JOB_TEST(a_source_that_is_given_the_flat_format_is_flat) {
    Assembled result = assemble_as(job, "int 20h\n", ASM_FORMAT_BIN, false);
    assert_int_equal(result.flat.image.size, 2);
    assert_int_equal(result.flat.flat_kind, FLAT_DOS_PROGRAM);
}

JOB_TEST(other_sources_give_objects) {
    static const struct {
        const char *text;
        AsmFormat format;
    } cases[] = {
        {"mov eax, 60\nsyscall\n", ASM_FORMAT_ELF64},
        {"int 21h\nmov rax, 1\n", ASM_FORMAT_ELF64},
        {"bits 32\nint 21h\n", ASM_FORMAT_ELF32},
        {"nop\nsection .data\n" SIGNATURE, ASM_FORMAT_ELF64},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Assembled result = guess(job, cases[i].text);
        assert_int_equal(result.flat.objects.count, 0);
        assert_non_null(result.object);
        assert_int_equal(result.format, cases[i].format);
    }
}

static void a_program_that_works_without_the_32_bit_library_does_not_ask_for_it(void **state) {
    (void)state;
    GuessSetting lacking = {.lacks_32_bit_libc = true};
    ClueSet clues = clue_bit(CLUE_INT_80);
    assert_int_equal(clue_to_32_bits(clues, (GuessSetting){0}), CLUE_INT_80);
    assert_int_equal(clue_to_32_bits(clues, lacking), CLUE_COUNT);
    assert_int_equal(clue_to_32_bits(clues | clue_bit(CLUE_PUSHED_ARGUMENT), lacking), CLUE_INT_80);
    assert_int_equal(clue_to_32_bits(clues | clue_bit(CLUE_STACK_IS_ESP), lacking),
                     CLUE_STACK_IS_ESP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dos_program_comes_with_its_bytes_lines_and_addresses),
        cmocka_unit_test(each_kind_of_flat_program_is_told_apart),
        cmocka_unit_test(a_source_that_is_given_the_flat_format_is_flat),
        cmocka_unit_test(other_sources_give_objects),
        cmocka_unit_test(a_program_that_works_without_the_32_bit_library_does_not_ask_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
