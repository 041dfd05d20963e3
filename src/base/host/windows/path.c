/* A path may start with a drive, either slash parts its folders, and case makes no difference. */
#include "base/host/path.h"

#include "base/host/windows/win32.h"
#include "base/unicode.h"

bool is_path_separator(char c) {
    return c == '/' || c == '\\';
}

size_t path_drive_length(const char *path) {
    return starts_with_drive(path) ? strlen("C:") : 0;
}

uint32_t fold_path_character(uint32_t character) {
    if (character == '\\')
        return '/';
    if (character >= 'a' && character <= 'z')
        return character - 'a' + 'A';
    if (character <= INT8_MAX || character > UINT16_MAX)
        return character;
    wchar_t as_given = (wchar_t)character;
    wchar_t capital = as_given;
    LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, &as_given, 1, &capital, 1);
    return capital;
}

static uint32_t take_folded(Text *path) {
    Text rest = *path;
    uint32_t character;
    if (!take_utf8(&rest, &character)) {
        character = (uint8_t)path->data[0];
        rest = text_from(*path, 1);
    }
    *path = rest;
    return fold_path_character(character);
}

int path_compare(Text a, Text b) {
    while (a.length > 0 && b.length > 0) {
        uint32_t of_a = take_folded(&a);
        uint32_t of_b = take_folded(&b);
        if (of_a != of_b)
            return of_a < of_b ? -1 : 1;
    }
    return (a.length > 0) - (b.length > 0);
}

bool path_names_program(const char *path, const char *name) {
    bool has_exe = text_equal_ignoring_case(text_of(path_extension(path)), TEXT(".exe"));
    Text given = has_exe ? path_stem(path) : text_of(path_name(path));
    return text_equal_ignoring_case(given, text_of(name));
}
