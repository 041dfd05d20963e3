#include "base/text.h"

#include <assert.h>
#include <stdio.h>

bool text_equal_ignoring_case(Text a, Text b) {
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

const char *text_find(Text text, Text part) {
    assert(part.length > 0);
    while (text.length >= part.length) {
        const char *start = memchr(text.data, part.data[0], text.length - part.length + 1);
        if (!start || memcmp(start, part.data, part.length) == 0)
            return start;
        text = text_from(text, (size_t)(start - text.data) + 1);
    }
    return NULL;
}

const char *text_find_last(Text text, char c) {
    for (size_t i = text.length; i > 0; i--)
        if (text.data[i - 1] == c)
            return &text.data[i - 1];
    return NULL;
}

Text text_join(Arena *arena, const Text *parts, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += parts[i].length;
    char *whole = arena_allocate(arena, length + 1);
    char *end = whole;
    for (size_t i = 0; i < count; i++) {
        memcpy(end, parts[i].data, parts[i].length);
        end += parts[i].length;
    }
    *end = '\0';
    return (Text){whole, length};
}

Text text_copy(Arena *arena, Text text) {
    char *copy = arena_allocate(arena, text.length + 1);
    if (text.length > 0)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (Text){copy, text.length};
}

Text text_lower_case(Arena *arena, Text text) {
    char *lower = arena_allocate(arena, text.length + 1);
    for (size_t i = 0; i < text.length; i++)
        lower[i] = ascii_lower(text.data[i]);
    lower[text.length] = '\0';
    return (Text){lower, text.length};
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

static bool start_swapped(Text a, Text b) {
    return a.length > 1 && b.length > 1 && a.data[0] == b.data[1] && a.data[1] == b.data[0];
}

/* Tries each kind of typo at the first difference. Limits are small, so the recursion is too. */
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
    Text a_rest = text_from(a, 1);
    Text b_rest = text_from(b, 1);
    unsigned if_changed = text_distance(a_rest, b_rest, limit - 1);
    unsigned if_dropped = text_distance(a_rest, b, limit - 1);
    unsigned if_added = text_distance(a, b_rest, limit - 1);
    unsigned best = MIN(if_changed, MIN(if_dropped, if_added));
    if (start_swapped(a, b)) {
        unsigned if_swapped = text_distance(text_from(a, 2), text_from(b, 2), limit - 1);
        best = MIN(best, if_swapped);
    }
    return best + 1;
}
