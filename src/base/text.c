#include "base/text.h"

#include <stdio.h>

bool text_equal_ignoring_case(Text a, Text b) {
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

Text text_copy(Arena *arena, Text text) {
    char *copy = arena_allocate(arena, text.length + 1);
    if (text.length > 0)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (Text){copy, text.length};
}

Text text_format_list(Arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0)
        return TEXT("");
    char *data = arena_allocate(arena, (size_t)length + 1);
    vsnprintf(data, (size_t)length + 1, format, arguments);
    return (Text){data, (size_t)length};
}

Text text_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text text = text_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

/* Tries each slip at the first difference. Limits are small, so this beats filling a table. */
unsigned text_distance(Text a, Text b, unsigned limit) {
    while (a.length > 0 && b.length > 0 && a.data[0] == b.data[0]) {
        a = text_from(a, 1);
        b = text_from(b, 1);
    }
    size_t gap = MAX(a.length, b.length) - MIN(a.length, b.length);
    if (gap > limit)
        return limit + 1;
    if (a.length == 0 || b.length == 0)
        return (unsigned)gap;
    if (limit == 0)
        return 1;
    static const struct { uint8_t a, b; } skips[] = {{1, 1}, {1, 0}, {0, 1}, {2, 2}};
    bool swapped = a.length > 1 && b.length > 1 && a.data[0] == b.data[1] && a.data[1] == b.data[0];
    unsigned best = limit;
    for (size_t i = 0; i < COUNT_OF(skips) - !swapped; i++) {
        unsigned rest =
            text_distance(text_from(a, skips[i].a), text_from(b, skips[i].b), limit - 1);
        best = MIN(best, rest);
    }
    return best + 1;
}
