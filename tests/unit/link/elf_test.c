/* The ELF writer and reader against each other: what is written must be what is read. */
#include "object/elf/elf.h"
#include "object/elf/shared.h"
#include "unit/unit.h"

static const AsmFormat formats[] = {ASM_FORMAT_ELF64, ASM_FORMAT_ELFX32, ASM_FORMAT_ELF32};

enum { SECTION_SIZE = 24 };

static Relocation random_relocation(AsmFormat format, uint64_t offset, size_t symbol_count,
                                    uint64_t *seed) {
    for (;;) {
        RelocationKind kind = (RelocationKind)(next_random(seed) % RELOCATE_IMAGE_RELATIVE);
        uint8_t width = (uint8_t)(1 << next_random(seed) % 4);
        if (kind != RELOCATE_ABSOLUTE_SIGNED && elf_can_relocate(format, kind, width))
            return (Relocation){offset, sign_extend(next_random(seed), 1),
                                (SymbolId)(next_random(seed) % symbol_count), (uint8_t)kind, width};
    }
}

/* Each section has one symbol, of the same name. */
static Object random_object(Job *job, AsmFormat format, size_t count, uint64_t seed) {
    static const uint8_t bytes[SECTION_SIZE] = {[SECTION_SIZE - 1] = 0xc3};
    Object object = {.format = format, .path = "random.asm"};
    for (SectionId id = 0; id < count; id++) {
        Section section = {text_format(&job->arena, "s%u", id),
                           SECTION_PROGBITS,
                           (uint32_t)(next_random(&seed) % 16),
                           .alignment = 1U << next_random(&seed) % 8,
                           .size = SECTION_SIZE,
                           .bytes = bytes};
        for (uint64_t left = next_random(&seed) % 3; left > 0; left--)
            VECTOR_PUSH(job, &section.relocations,
                        random_relocation(format, 8 * (left - 1), count, &seed));
        VECTOR_PUSH(job, &object.sections, section);
        VECTOR_PUSH(job, &object.symbols,
                    (Symbol){section.name, id % SECTION_SIZE, id, id,
                             .binding = (uint8_t)(next_random(&seed) % 3)});
    }
    return object;
}

static Span joined(Job *job, Pieces pieces) {
    Bytes file = {0};
    FOR_EACH (const Span, piece, &pieces)
        bytes_append(job, &file, piece->data, piece->size);
    return bytes_span(&file);
}

static void assert_same_relocation(const Object *written, const Relocation *before,
                                   const Object *read, const Relocation *after) {
    const Symbol *old_symbol = &written->symbols.items[before->symbol];
    const Symbol *new_symbol = &read->symbols.items[after->symbol];
    assert_true(after->offset == before->offset && after->addend == before->addend);
    assert_true(after->kind == before->kind && after->width == before->width);
    assert_true(text_equal(new_symbol->name, old_symbol->name));
    assert_true(new_symbol->section == old_symbol->section &&
                new_symbol->binding == old_symbol->binding);
    assert_true(new_symbol->value == old_symbol->value && new_symbol->size == old_symbol->size);
}

static void check_round_trip(Job *job, AsmFormat format, size_t count) {
    Object written = random_object(job, format, count, count + format);
    const Object *read =
        elf_read_object(job, joined(job, elf_write_object(job, &written)), "random.o");
    assert_int_equal(read->format, format);
    assert_int_equal(read->sections.count, count);
    Relocations scratch = {0};
    for (size_t id = 0; id < count; id++) {
        const Section *before = &written.sections.items[id], *after = &read->sections.items[id];
        assert_true(text_equal(after->name, before->name));
        assert_true(after->flags == before->flags && after->alignment == before->alignment);
        assert_int_equal(after->bytes[SECTION_SIZE - 1], 0xc3);
        Relocations relocations = section_relocations(job, read, after, &scratch);
        assert_int_equal(relocations.count, before->relocations.count);
        for (size_t i = 0; i < relocations.count; i++)
            assert_same_relocation(&written, &before->relocations.items[i], read,
                                   &relocations.items[i]);
    }
}

JOB_TEST(small_objects_survive) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (size_t count = 1; count < 40; count++)
            check_round_trip(job, formats[i], count);
}

JOB_TEST(section_numbers_outgrow_sixteen_bits) {
    check_round_trip(job, ASM_FORMAT_ELF64, SHN_LORESERVE - 1);
    check_round_trip(job, ASM_FORMAT_ELF32, SHN_LORESERVE);
    check_round_trip(job, ASM_FORMAT_ELF64, 70000);
}

static void formats_differ_in_what_they_can_say(void **state) {
    (void)state;
    assert_true(elf_can_relocate(ASM_FORMAT_ELF64, RELOCATE_ABSOLUTE, 8));
    assert_false(elf_can_relocate(ASM_FORMAT_ELF32, RELOCATE_ABSOLUTE, 8));
    assert_true(elf_can_relocate(ASM_FORMAT_ELF32, RELOCATE_ABSOLUTE_SIGNED, 4));
    assert_true(elf_can_relocate(ASM_FORMAT_ELF32, RELOCATE_FROM_GOT, 4));
    assert_false(elf_can_relocate(ASM_FORMAT_ELF64, RELOCATE_FROM_GOT, 4));
    assert_false(elf_can_relocate(ASM_FORMAT_ELF64, RELOCATE_IMAGE_RELATIVE, 4));
}

static void hashes_are_the_loaders(void **state) {
    (void)state;
    assert_int_equal(elf_gnu_hash(TEXT("printf")), 0x156b2bb8);
    assert_int_equal(elf_sysv_hash(TEXT("GLIBC_2.2.5")), 0x09691a75);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_objects_survive),
        cmocka_unit_test(section_numbers_outgrow_sixteen_bits),
        cmocka_unit_test(formats_differ_in_what_they_can_say),
        cmocka_unit_test(hashes_are_the_loaders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
