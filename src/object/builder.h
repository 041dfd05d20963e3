/* Builds a section that describes others, such as a table for debuggers or unwinders. */
#ifndef OBJECT_BUILDER_H
#define OBJECT_BUILDER_H

#include "object/object.h"

typedef struct Builder {
    Job *job;
    Object *object;
    SectionId section;
    Bytes bytes;
    SymbolId last_target; /* the section symbol that was last referred to */
} Builder;

/* Adds `section` to the object. It is empty until builder_finish. */
Builder builder_new(Job *job, Object *object, Section section);
void builder_finish(Builder *builder);

static inline void builder_put(Builder *builder, uint64_t value, size_t width) {
    bytes_append_le(builder->job, &builder->bytes, value, width);
}

/* In LEB128: see dwarf/leb128.h. */
void builder_put_unsigned(Builder *builder, uint64_t value);
void builder_put_signed(Builder *builder, int64_t value);

/* Ends it with a NUL. */
void builder_put_string(Builder *builder, Text text);

/* A field that the linker fills in with something about a place in a section. */
void builder_put_reference(Builder *builder, RelocationKind kind, size_t width, SectionId section,
                           uint64_t offset);
/* The same, for a place that counts from a symbol. */
void builder_put_symbol(Builder *builder, RelocationKind kind, size_t width, SymbolId symbol,
                        uint64_t offset);

/* Leaves room for a length, and returns where it is. */
size_t builder_open_length(Builder *builder, size_t width);
/* Fills it in with the number of bytes that have followed it. */
void builder_close_length(Builder *builder, size_t at, size_t width);

/* Whether some section's name starts with `prefix`. */
bool object_has_section(const Object *object, Text prefix);

#endif
