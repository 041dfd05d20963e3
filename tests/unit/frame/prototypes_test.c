/* The tables of library functions and system calls, and the reader of formats. */
#include "frame/abi/function_names.h"
#include "frame/abi/prototype_table.h"
#include "unit/unit.h"

static void assert_text_is(Text text, const char *expected) {
    if (!text_equal(text, text_of(expected)))
        fail_msg("expected '%s', not '%.*s'", expected, TEXT_ARGS(text));
}

static void assert_every_row_is_found(const PrototypeRow *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_non_null(memchr(rows[i], '\0', sizeof rows[i]));
        Prototype prototype = parse_prototype(rows[i]);
        assert_ptr_equal(find_prototype_row(rows, count, prototype.name), rows[i]);
        for (unsigned j = 0; j < prototype.parameter_count; j++) {
            assert_int_not_equal(prototype.parameters[j].type, TYPE_VOID);
            assert_int_not_equal(prototype.parameters[j].name.length, 0);
        }
    }
}

static void the_tables_are_in_order_and_well_formed(void **state) {
    (void)state;
    size_t count;
    const PrototypeRow *rows = library_function_rows(&count);
    assert_every_row_is_found(rows, count);
    rows = system_call_rows(&count);
    assert_every_row_is_found(rows, count);
}

static void a_library_function_is_found_by_any_spelling(void **state) {
    (void)state;
    const char *const names[] = {"sscanf", "_sscanf", "__isoc99_sscanf", "__isoc23_sscanf",
                                 "__imp__sscanf"};
    Prototype prototype;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_true(find_library_function(text_of(names[i]), &prototype));
        assert_text_is(prototype.name, "sscanf");
        assert_int_equal(prototype.result, TYPE_INT);
        assert_int_equal(prototype.parameter_count, 2);
        assert_text_is(prototype.parameters[0].name, "text");
        assert_int_equal(prototype.parameters[0].type, TYPE_STRING);
        assert_int_equal(prototype.parameters[1].type, TYPE_SCANF_FORMAT);
    }
    assert_false(find_library_function(TEXT("sscan"), &prototype));
    assert_false(find_library_function(TEXT(""), &prototype));
    assert_false(find_library_function(TEXT("mcount"), &prototype));
}

static void parameters_may_be_null_or_optional(void **state) {
    (void)state;
    Prototype prototype;
    assert_true(find_library_function(TEXT("strtok"), &prototype));
    assert_true(prototype.parameters[0].may_be_null);
    assert_false(prototype.parameters[1].may_be_null);
    assert_true(find_library_function(TEXT("open"), &prototype));
    assert_false(prototype.parameters[1].is_optional);
    assert_true(prototype.parameters[2].is_optional);
    assert_text_is(prototype.parameters[2].name, "mode");
}

static void traits_come_from_the_same_rows(void **state) {
    (void)state;
    assert_int_equal(library_function_traits(TEXT("printf")),
                     IMPORT_KNOWN | IMPORT_VARIADIC | IMPORT_PRINTS);
    assert_int_equal(library_function_traits(TEXT("vprintf")), IMPORT_KNOWN | IMPORT_PRINTS);
    assert_int_equal(library_function_traits(TEXT("_exit")), IMPORT_KNOWN | IMPORT_NEVER_RETURNS);
    assert_int_equal(library_function_traits(TEXT("sqrt")), IMPORT_KNOWN);
    assert_int_equal(library_function_traits(TEXT("execv")), 0);
    assert_int_equal(library_function_traits(TEXT("other")), 0);
}

static void each_mode_numbers_its_system_calls(void **state) {
    (void)state;
    static const struct {
        unsigned bits, number;
        const char *name;
        unsigned parameter_count;
    } calls[] = {
        {64, 0, "read", 3},         {64, 9, "mmap", 6},         {64, 60, "exit", 1},
        {64, 231, "exit_group", 1}, {64, 435, "clone3", 0},     {32, 1, "exit", 1},
        {32, 7, "waitpid", 3},      {32, 90, "mmap", 1},        {32, 102, "socketcall", 2},
        {32, 192, "mmap2", 6},      {32, 252, "exit_group", 1}, {32, 224, "gettid", 0},
    };
    Prototype prototype;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        assert_true(find_system_call(calls[i].bits, calls[i].number, &prototype));
        assert_text_is(prototype.name, calls[i].name);
        assert_int_equal(prototype.parameter_count, calls[i].parameter_count);
        assert_int_equal(prototype.has_only_name, calls[i].number == 435);
    }
    assert_false(find_system_call(32, 222, &prototype));
    assert_false(find_system_call(64, 339, &prototype));
    assert_false(find_system_call(64, 400, &prototype));
    assert_false(find_system_call(64, UINT64_MAX, &prototype));
}

static FormatArgument assert_next(FormatReader *reader, const char *conversion, ArgumentType type) {
    FormatArgument argument;
    assert_true(next_format_argument(reader, &argument));
    assert_text_is(argument.conversion, conversion);
    assert_int_equal(argument.type, type);
    return argument;
}

static void assert_format_ends(FormatReader *reader, bool is_unclear) {
    FormatArgument argument;
    assert_false(next_format_argument(reader, &argument));
    assert_int_equal(reader->is_unclear, is_unclear);
}

static void a_format_of_printf_gives_types(void **state) {
    (void)state;
    FormatReader reader = {TEXT("%-5d%% %lu %m%*.*f %s %.3s %#x %Lg %c %p."), .pointer_size = 8};
    assert_next(&reader, "%-5d", TYPE_INT);
    assert_next(&reader, "%lu", TYPE_SIZE);
    assert_next(&reader, "%*.*f", TYPE_INT);
    assert_next(&reader, "%*.*f", TYPE_INT);
    assert_next(&reader, "%*.*f", TYPE_DOUBLE);
    assert_false(assert_next(&reader, "%s", TYPE_STRING).has_precision);
    assert_true(assert_next(&reader, "%.3s", TYPE_STRING).has_precision);
    assert_next(&reader, "%#x", TYPE_FLAGS);
    assert_next(&reader, "%Lg", TYPE_LONG_DOUBLE);
    assert_next(&reader, "%c", TYPE_CHARACTER);
    assert_next(&reader, "%p", TYPE_POINTER);
    assert_format_ends(&reader, false);

    reader = (FormatReader){TEXT("%ld%lld"), .pointer_size = 4};
    assert_next(&reader, "%ld", TYPE_INT);
    assert_next(&reader, "%lld", TYPE_LONG_LONG);
}

static void a_format_of_scanf_gives_sizes(void **state) {
    (void)state;
    static const struct {
        const char *conversion;
        uint8_t size;
    } stores[] = {{"%d", 4},  {"%hhu", 1}, {"%hx", 2}, {"%ld", 8},     {"%f", 4},
                  {"%lf", 8}, {"%3c", 3},  {"%9s", 0}, {"%[^]%d]", 0}, {"%ms", 8}};
    FormatReader reader = {TEXT("%d %*d%hhu%hx%ld%f%lf%3c%9s%[^]%d]%ms"), .is_scanf = true,
                           .pointer_size = 8};
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        FormatArgument argument = assert_next(&reader, stores[i].conversion, TYPE_DESTINATION);
        assert_int_equal(argument.stored_size, stores[i].size);
    }
    assert_format_ends(&reader, false);

    reader =
        (FormatReader){TEXT("%ld"), .is_scanf = true, .pointer_size = 8, .has_32_bit_long = true};
    assert_int_equal(assert_next(&reader, "%ld", TYPE_DESTINATION).stored_size, 4);
}

static void reading_stops_at_what_is_not_known(void **state) {
    (void)state;
    const char *const formats[] = {"%", "%5", "%1$d", "%y %d", "%*y", "%[a]"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        FormatReader reader = {text_of(formats[i]), .pointer_size = 8};
        assert_format_ends(&reader, true);
    }
    FormatReader reader = {TEXT("%[abc"), .is_scanf = true, .pointer_size = 8};
    assert_format_ends(&reader, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tables_are_in_order_and_well_formed),
        cmocka_unit_test(a_library_function_is_found_by_any_spelling),
        cmocka_unit_test(parameters_may_be_null_or_optional),
        cmocka_unit_test(traits_come_from_the_same_rows),
        cmocka_unit_test(each_mode_numbers_its_system_calls),
        cmocka_unit_test(a_format_of_printf_gives_types),
        cmocka_unit_test(a_format_of_scanf_gives_sizes),
        cmocka_unit_test(reading_stops_at_what_is_not_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
