#include "nasm/lexer.h"
#include "nasm/literal.h"
#include "nasm/syntax.h"
#include "unit/unit.h"

static Tokens lex(Unit *unit, const char *line) {
    TokenVector tokens = {0};
    RecentNames recent = {0};
    lex_line(&unit->atoms, &recent, pad_for_lexer(&unit->job->arena, text_of(line)), &tokens);
    return (Tokens){tokens.items, tokens.count};
}

JOB_TEST(tokens_have_their_kinds) {
    static const struct {
        const char *spelling;
        TokenKind kind;
    } cases[] = {
        {"a.b$#@~?", TOKEN_NAME},      {"$eax", TOKEN_NAME},
        {"?", TOKEN_QUESTION},         {"12", TOKEN_INTEGER},
        {"0xFF", TOKEN_INTEGER},       {"012", TOKEN_NUMBER},
        {"1e3h", TOKEN_NUMBER},        {"4294967296", TOKEN_NUMBER},
        {"1e+3", TOKEN_FLOAT},         {"0x1.8p-2", TOKEN_FLOAT},
        {"`a\\`b`", TOKEN_STRING},     {"'open", TOKEN_OPEN_STRING},
        {"%1", TOKEN_PARAMETER},       {"%{-1:2}", TOKEN_PARAMETER_FORM},
        {"%%a", TOKEN_LOCAL_NAME},     {"%$$a", TOKEN_CONTEXT_NAME},
        {"%if", TOKEN_DIRECTIVE},      {">>>", TOKEN_SIGNED_SHIFT_RIGHT},
        {"\xe2\x80\x9c", TOKEN_STRAY}, {"\xc3\xa9t\xc3\xa9", TOKEN_NAME},
    };
    Unit *unit = unit_new(job, false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Tokens tokens = lex(unit, cases[i].spelling);
        assert_int_equal(tokens.count, 1);
        assert_int_equal(tokens.items[0].kind, cases[i].kind);
        assert_string_equal(spell_tokens(unit, tokens).data, cases[i].spelling);
    }
}

JOB_TEST(spaces_and_columns_are_kept_but_not_comments) {
    Unit *unit = unit_new(job, false);
    Tokens tokens = lex(unit, "\tmov  a_name_of_more_than_sixteen_letters,[b+1] ; it's");
    assert_string_equal(spell_tokens(unit, tokens).data,
                        "mov a_name_of_more_than_sixteen_letters,[b+1]");
    assert_int_equal(tokens.items[1].column, 7);
    assert_int_equal(tokens.items[tokens.count].kind, TOKEN_END);
}

static const char *spell_integer(Arena *arena, unsigned long long number, size_t notation) {
    switch (notation % 4) {
    case 0:
        return text_format(arena, "%llu", number).data;
    case 1:
        return text_format(arena, "0x%llx", number).data;
    case 2:
        return text_format(arena, "0x%llX", number).data;
    default:
        return text_format(arena, "0x%06llx", number).data;
    }
}

JOB_TEST(any_integer_keeps_its_spelling_and_its_value) {
    Unit *unit = unit_new(job, false);
    uint64_t seed = 1;
    for (size_t i = 0; i < 4000; i++) {
        unsigned long long number = next_random(&seed) >> (i % 64);
        const char *text = spell_integer(&job->arena, number, i / 64);
        Tokens tokens = lex(unit, text);
        uint64_t value = tokens.items[0].value;
        assert_string_equal(spell_tokens(unit, tokens).data, text);
        if (tokens.items[0].kind == TOKEN_NUMBER)
            assert_int_equal(parse_number(text_of(text), &value), NUMBER_FINE);
        assert_int_equal(value, number);
    }
}

JOB_TEST(any_bytes_survive_quoting) {
    static const char awkward[] = {'\'', '"', '`', '\\', '\0', '1', '7', 'a'};
    uint64_t seed = 2;
    for (size_t i = 0; i < 4000; i++) {
        char bytes[6];
        for (size_t j = 0; j < sizeof bytes; j++) {
            uint64_t random = next_random(&seed);
            bytes[j] = (char)(i % 2 ? (char)random : awkward[random % sizeof awkward]);
        }
        Text original = {bytes, i % (sizeof bytes + 1)};
        Bytes quoted = {0};
        append_string_literal(job, &quoted, original);
        assert_true(text_equal(unquote(&job->arena, bytes_text(&quoted)), original));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_have_their_kinds),
        cmocka_unit_test(spaces_and_columns_are_kept_but_not_comments),
        cmocka_unit_test(any_integer_keeps_its_spelling_and_its_value),
        cmocka_unit_test(any_bytes_survive_quoting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
