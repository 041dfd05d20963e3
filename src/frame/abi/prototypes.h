/* What the C library's functions and Linux's system calls take and return. The checker holds calls
 * to this, and traces and crash reports show calls by it. */
#ifndef FRAME_ABI_PROTOTYPES_H
#define FRAME_ABI_PROTOTYPES_H

#include "base/text.h"

typedef enum ArgumentType {
    TYPE_VOID,
    TYPE_CHARACTER,
    TYPE_INT,
    TYPE_UNSIGNED,
    TYPE_LONG, /* this and TYPE_SIZE are as wide as a pointer */
    TYPE_SIZE,
    TYPE_LONG_LONG,
    TYPE_FLAGS, /* an int that is best read in hexadecimal */
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG_DOUBLE,

    /* The rest are pointers. */
    TYPE_POINTER, /* of which nothing more is known; it may be null */
    TYPE_FUNCTION,
    TYPE_STREAM, /* FILE * */
    TYPE_STRING, /* read up to a zero byte */
    TYPE_PRINTF_FORMAT,
    TYPE_SCANF_FORMAT,
    TYPE_SOURCE,      /* bytes that are read; the next TYPE_SIZE parameter, if any, counts them */
    TYPE_DESTINATION, /* memory that is written */
} ArgumentType;

static inline bool is_pointer_type(ArgumentType type) {
    return type >= TYPE_POINTER;
}

static inline bool is_floating_type(ArgumentType type) {
    return type >= TYPE_FLOAT && type <= TYPE_LONG_DOUBLE;
}

typedef struct PrototypeParameter {
    Text name;
    ArgumentType type;
    bool may_be_null; /* though its type says more than TYPE_POINTER does */
    bool is_optional; /* the other arguments decide whether it is read, as with open's mode */
} PrototypeParameter;

enum { MOST_PROTOTYPE_PARAMETERS = 6 };

/* If the last parameter is a format, the arguments that it names follow. */
typedef struct Prototype {
    Text name;
    bool has_only_name; /* a rare system call, whose parameters are not listed */
    ArgumentType result;
    unsigned parameter_count;
    PrototypeParameter parameters[MOST_PROTOTYPE_PARAMETERS];
} Prototype;

/* `name` may be decorated, as _printf and __isoc99_scanf are. */
bool find_library_function(Text name, Prototype *prototype);

/* `bits` is 64 for the numbers of `syscall`, and 32 for those of `int 0x80`. */
bool find_system_call(unsigned bits, uint64_t number, Prototype *prototype);

/* One argument that a format of printf or scanf asks for. */
typedef struct FormatArgument {
    Text conversion; /* as in "%5d"; a width of `*` is an argument of its own, with the same text */
    ArgumentType type;
    uint8_t stored_size;      /* for scanf: the bytes that it writes, or 0 if the input decides */
    ArgumentType stored_type; /* for scanf, whose `type` is always TYPE_DESTINATION */
    bool has_precision;       /* for printf: so a string needs no zero byte */
} FormatArgument;

typedef struct FormatReader {
    Text rest;
    bool is_scanf;
    uint8_t pointer_size;
    bool has_32_bit_long; /* whatever the size of a pointer, as on Windows */
    uint8_t stars_taken;  /* of the conversion that `rest` starts with */
    bool is_unclear;      /* reading has stopped at something that it does not know */
} FormatReader;

/* Returns false if there are no more. */
bool next_format_argument(FormatReader *reader, FormatArgument *argument);

#endif
