/* Reads the formats of printf and scanf, to learn what arguments they ask for. A conversion is
 *
 *     % flags width .precision length letter
 *
 * in which all but the letter may be left out. */
#include "base/digits.h"
#include "frame/abi/prototypes.h"

typedef enum FormatLength {
    LENGTH_NONE,
    LENGTH_CHAR,
    LENGTH_SHORT,
    LENGTH_LONG,
    LENGTH_LONG_LONG,
    LENGTH_POINTER,
    LENGTH_LONG_DOUBLE,
} FormatLength;

/* A longer one comes before its prefix. */
static const struct {
    char letters[sizeof "I64"];
    FormatLength length;
} length_modifiers[] = {
    {"hh", LENGTH_CHAR},   {"h", LENGTH_SHORT},       {"ll", LENGTH_LONG_LONG},
    {"l", LENGTH_LONG},    {"j", LENGTH_LONG_LONG},   {"z", LENGTH_POINTER},
    {"t", LENGTH_POINTER}, {"L", LENGTH_LONG_DOUBLE}, {"I64", LENGTH_LONG_LONG},
};

typedef struct FormatConversion {
    Text text;
    unsigned star_count;
    uint64_t width; /* 0 if it has none */
    bool has_precision;
    bool allocates; /* scanf's %ms */
    FormatLength length;
    char letter; /* 0 if the format ends too soon */
} FormatConversion;

/* The parts of a conversion */

static bool is_among(char c, const char *set) {
    return c != '\0' && strchr(set, c) != NULL;
}

/* Removes the first character if it is in the set. */
static bool skip_one_of(Text *rest, const char *set) {
    if (rest->length == 0 || !is_among(rest->data[0], set))
        return false;
    *rest = text_from(*rest, 1);
    return true;
}

static FormatLength take_length(Text *rest) {
    for (size_t i = 0; i < COUNT_OF(length_modifiers); i++) {
        Text letters = text_of(length_modifiers[i].letters);
        if (text_starts_with(*rest, letters)) {
            *rest = text_from(*rest, letters.length);
            return length_modifiers[i].length;
        }
    }
    return LENGTH_NONE;
}

static void take_printf_options(Text *rest, FormatConversion *conversion) {
    while (skip_one_of(rest, "-+ #0'"))
        continue;
    if (skip_one_of(rest, "*"))
        conversion->star_count++;
    else
        conversion->width = take_decimal(rest);
    conversion->has_precision = skip_one_of(rest, ".");
    if (!conversion->has_precision)
        return;
    if (skip_one_of(rest, "*"))
        conversion->star_count++;
    else
        take_decimal(rest);
}

static void take_scanf_options(Text *rest, FormatConversion *conversion) {
    if (skip_one_of(rest, "*"))
        conversion->star_count++;
    conversion->width = take_decimal(rest);
    conversion->allocates = skip_one_of(rest, "m");
}

/* What follows the [ of %[a-z]. A ] that comes first is a member. Returns false if it has no end.
 */
static bool skip_character_set(Text *rest) {
    skip_one_of(rest, "^");
    skip_one_of(rest, "]");
    *rest = text_from(*rest, text_before(*rest, ']').length);
    return skip_one_of(rest, "]");
}

/* The reader is at a percent sign. */
static FormatConversion peek_conversion(const FormatReader *reader) {
    FormatConversion conversion = {0};
    Text rest = text_from(reader->rest, 1);
    if (reader->is_scanf)
        take_scanf_options(&rest, &conversion);
    else
        take_printf_options(&rest, &conversion);
    conversion.length = take_length(&rest);
    if (rest.length > 0) {
        conversion.letter = rest.data[0];
        rest = text_from(rest, 1);
    }
    if (conversion.letter == '[' && !skip_character_set(&rest))
        conversion.letter = '\0';
    conversion.text = (Text){reader->rest.data, reader->rest.length - rest.length};
    return conversion;
}

/* What it asks for */

static uint8_t integer_size(const FormatReader *reader, FormatLength length) {
    static const uint8_t sizes[] = {[LENGTH_NONE] = 4,
                                    [LENGTH_CHAR] = 1,
                                    [LENGTH_SHORT] = 2,
                                    [LENGTH_LONG_LONG] = 8,
                                    [LENGTH_LONG_DOUBLE] = 8};
    if (length == LENGTH_LONG && reader->has_32_bit_long)
        return sizeof(int32_t);
    if (length == LENGTH_LONG || length == LENGTH_POINTER)
        return reader->pointer_size;
    return sizes[length];
}

static ArgumentType integer_type(const FormatReader *reader, const FormatConversion *conversion) {
    bool is_signed = is_among(conversion->letter, "din");
    uint8_t size = integer_size(reader, conversion->length);
    if (size > reader->pointer_size)
        return TYPE_LONG_LONG;
    if (size > sizeof(int32_t))
        return is_signed ? TYPE_LONG : TYPE_SIZE;
    if (is_among(conversion->letter, "xX"))
        return TYPE_FLAGS;
    return is_signed ? TYPE_INT : TYPE_UNSIGNED;
}

#define INTEGER_LETTERS "diouxX"
#define FLOATING_LETTERS "aAeEfFgG"

/* TYPE_VOID if the conversion is not known. */
static ArgumentType printed_type(const FormatReader *reader, const FormatConversion *conversion) {
    if (is_among(conversion->letter, INTEGER_LETTERS))
        return integer_type(reader, conversion);
    if (is_among(conversion->letter, FLOATING_LETTERS))
        return conversion->length == LENGTH_LONG_DOUBLE ? TYPE_LONG_DOUBLE : TYPE_DOUBLE;
    switch (conversion->letter) {
    case 'c':
        return TYPE_CHARACTER;
    case 's':
        return conversion->length == LENGTH_NONE ? TYPE_STRING : TYPE_SOURCE;
    case 'p':
        return TYPE_POINTER;
    case 'n':
        return TYPE_DESTINATION;
    default:
        return TYPE_VOID;
    }
}

static FormatArgument stored_as(ArgumentType type, uint64_t size) {
    return (FormatArgument){.type = TYPE_DESTINATION,
                            .stored_type = type,
                            .stored_size = size <= UINT8_MAX ? (uint8_t)size : 0};
}

static FormatArgument scanned_floating(FormatLength length) {
    enum { EXTENDED_SIZE = 10 };
    if (length == LENGTH_LONG_DOUBLE)
        return stored_as(TYPE_LONG_DOUBLE, EXTENDED_SIZE);
    if (length == LENGTH_LONG)
        return stored_as(TYPE_DOUBLE, sizeof(double));
    return stored_as(TYPE_FLOAT, sizeof(float));
}

/* Its type is TYPE_VOID if the conversion is not known. */
static FormatArgument scanned_argument(const FormatReader *reader,
                                       const FormatConversion *conversion) {
    if (is_among(conversion->letter, INTEGER_LETTERS "n"))
        return stored_as(integer_type(reader, conversion),
                         integer_size(reader, conversion->length));
    if (is_among(conversion->letter, FLOATING_LETTERS))
        return scanned_floating(conversion->length);
    if (!is_among(conversion->letter, "cps["))
        return (FormatArgument){.type = TYPE_VOID};
    if (conversion->letter == 'p' || conversion->allocates)
        return stored_as(TYPE_POINTER, reader->pointer_size);
    if (conversion->letter == 'c' && conversion->length == LENGTH_NONE)
        return stored_as(TYPE_CHARACTER, MAX(conversion->width, 1));
    return stored_as(TYPE_STRING, 0);
}

/* The format as a whole */

static FormatArgument argument_of(const FormatReader *reader, const FormatConversion *conversion) {
    FormatArgument argument = {.has_precision = conversion->has_precision};
    if (reader->is_scanf)
        argument = scanned_argument(reader, conversion);
    else
        argument.type = printed_type(reader, conversion);
    argument.conversion = conversion->text;
    return argument;
}

/* glibc's printf takes %m for the text of errno, and a star tells scanf to store nothing. */
static bool takes_no_argument(const FormatReader *reader, const FormatConversion *conversion) {
    if (reader->is_scanf)
        return conversion->letter == '%' || conversion->star_count > 0;
    return is_among(conversion->letter, "%m") && conversion->star_count == 0;
}

bool next_format_argument(FormatReader *reader, FormatArgument *argument) {
    while (!reader->is_unclear) {
        reader->rest = text_from(reader->rest, text_before(reader->rest, '%').length);
        if (reader->rest.length == 0)
            return false;
        FormatConversion conversion = peek_conversion(reader);
        Text after = text_from(reader->rest, conversion.text.length);
        if (takes_no_argument(reader, &conversion)) {
            reader->rest = after;
            continue;
        }
        *argument = argument_of(reader, &conversion);
        if (argument->type == TYPE_VOID) {
            reader->is_unclear = true;
            return false;
        }
        if (reader->stars_taken < conversion.star_count) {
            reader->stars_taken++;
            *argument = (FormatArgument){.conversion = conversion.text, .type = TYPE_INT};
            return true;
        }
        reader->stars_taken = 0;
        reader->rest = after;
        return true;
    }
    return false;
}
