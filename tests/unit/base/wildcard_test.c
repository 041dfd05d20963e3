/* Wildcards, against the C library's. */
#include "unit/unit.h"

#include "base/wildcard.h"

#include <fnmatch.h>
#include <stdlib.h>

static void join_at_random(char *text, const char *const *parts, size_t count, unsigned *seed) {
    enum { MOST_PARTS = 6 };
    text[0] = '\0';
    for (int left = rand_r(seed) % (MOST_PARTS + 1); left > 0; left--)
        text = stpcpy(text, parts[(size_t)rand_r(seed) % count]);
}

static void agrees_with_fnmatch(void **state) {
    (void)state;
    static const char *const of_patterns[] = {
        "a",    "B",    "1",      "/",           "*",
        "*",    "?",    "\\*",    "[ab]",        "[a-c]",
        "[!a]", "[]a]", "[a\\]]", "[[:digit:]]", "[^[:punct:]b]",
        "[a-]",
    };
    static const char *const of_names[] = {"a", "a", "b", "B", "1", "/", "*", "]", "-"};
    unsigned seed = 1;
    unsigned matches = 0;
    for (int round = 0; round < 200000; round++) {
        char pattern[128], name[16];
        join_at_random(pattern, of_patterns, COUNT_OF(of_patterns), &seed);
        join_at_random(name, of_names, COUNT_OF(of_names), &seed);
        bool expected = fnmatch(pattern, name, 0) == 0;
        bool in_any_case = fnmatch(pattern, name, FNM_CASEFOLD) == 0;
        if (wildcard_matches(pattern, name, WILDCARD_EXACT_CASE) != expected ||
            wildcard_matches(pattern, name, WILDCARD_ANY_CASE) != in_any_case)
            fail_msg("'%s' and '%s'", pattern, name);
        matches += expected;
    }
    assert_in_range(matches, 5000, 100000);
}

static void takes_an_open_bracket_as_plain(void **state) {
    (void)state;
    assert_true(wildcard_matches("a[b*", "a[bc", WILDCARD_EXACT_CASE));
    assert_false(wildcard_matches("a[b*", "abc", WILDCARD_EXACT_CASE));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_fnmatch),
        cmocka_unit_test(takes_an_open_bracket_as_plain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
