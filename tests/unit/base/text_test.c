/* Text and atoms. */
#include "unit/unit.h"

#include "base/atom.h"

static void distance_counts_slips_of_typing(void **state) {
    (void)state;
    static const struct {
        const char *a, *b;
        unsigned distance;
    } cases[] = {
        {"mov", "mov", 0}, {"mvo", "mov", 1},  {"sycall", "syscall", 1}, {"pusj", "push", 1},
        {"", "ab", 2},     {"omvs", "mov", 2}, {"printf", "scanf", 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text a = text_of(cases[i].a), b = text_of(cases[i].b);
        assert_int_equal(text_distance(a, b, 2), cases[i].distance);
        assert_int_equal(text_distance(b, a, 2), cases[i].distance);
    }
}

static void only_ascii_letters_have_a_case(void **state) {
    (void)state;
    assert_true(text_equal_ignoring_case(TEXT("AZ_9"), TEXT("az_9")));
    assert_false(text_equal_ignoring_case(TEXT("["), TEXT("{")));
    assert_false(text_equal_ignoring_case(TEXT("\xc4"), TEXT("\xe4")));
}

JOB_TEST(a_spelling_keeps_its_atom_as_the_table_grows) {
    Atoms atoms = atoms_new(job, 0);
    for (int round = 0; round < 2; round++) {
        for (unsigned i = 1; i <= 5000; i++) {
            Text name = text_format(&job->arena, "%0*u", (int)(i % 20), i);
            assert_int_equal(atom_intern(&atoms, name), i);
            assert_true(text_equal(atom_text(&atoms, i), name));
        }
    }
    assert_int_equal(atom_find(&atoms, TEXT("absent")), NO_ATOM);
    assert_int_equal(atom_intern(&atoms, TEXT("")), NO_ATOM);
}

JOB_TEST(spellings_that_differ_in_case_fold_to_one_atom) {
    Atoms atoms = atoms_new(job, 0);
    Atom upper = atom_intern(&atoms, TEXT("RAX")), mixed = atom_intern(&atoms, TEXT("Rax"));
    Atom lower = atom_folded(&atoms, upper);
    assert_int_not_equal(upper, mixed);
    assert_int_equal(atom_folded(&atoms, mixed), lower);
    assert_int_equal(atom_folded(&atoms, lower), lower);
    assert_int_equal(atom_find(&atoms, TEXT("rax")), lower);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distance_counts_slips_of_typing),
        cmocka_unit_test(only_ascii_letters_have_a_case),
        cmocka_unit_test(a_spelling_keeps_its_atom_as_the_table_grows),
        cmocka_unit_test(spellings_that_differ_in_case_fold_to_one_atom),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
