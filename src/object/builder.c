#include "object/builder.h"

#include "object/dwarf/leb128.h"

Builder builder_new(Job *job, Object *object, Section section) {
    VECTOR_PUSH(job, &object->sections, section);
    return (Builder){.job = job,
                     .object = object,
                     .section = (SectionId)object->sections.count - 1,
                     .last_target = NO_SYMBOL};
}

void builder_finish(Builder *builder) {
    Section *section = &builder->object->sections.items[builder->section];
    section->bytes = builder->bytes.items;
    section->size = builder->bytes.count;
}

void builder_put_unsigned(Builder *builder, uint64_t value) {
    bytes_append_uleb128(builder->job, &builder->bytes, value);
}

void builder_put_signed(Builder *builder, int64_t value) {
    bytes_append_sleb128(builder->job, &builder->bytes, value);
}

void builder_put_string(Builder *builder, Text text) {
    bytes_append_text(builder->job, &builder->bytes, text);
    builder_put(builder, 0, 1);
}

/* An object may have many symbols for one section: a writer makes them one. */
static SymbolId section_symbol(Builder *builder, SectionId section) {
    Object *object = builder->object;
    if (builder->last_target == NO_SYMBOL ||
        object->symbols.items[builder->last_target].section != section) {
        builder->last_target = (SymbolId)object->symbols.count;
        VECTOR_PUSH(builder->job, &object->symbols,
                    (Symbol){.name = object->sections.items[section].name,
                             .section = section,
                             .type = SYMBOL_SECTION});
    }
    return builder->last_target;
}

void builder_put_symbol(Builder *builder, RelocationKind kind, size_t width, SymbolId symbol,
                        uint64_t offset) {
    Relocation relocation = {.offset = builder->bytes.count,
                             .addend = (int64_t)offset,
                             .symbol = symbol,
                             .kind = (uint8_t)kind,
                             .width = (uint8_t)width};
    VECTOR_PUSH(builder->job, &builder->object->sections.items[builder->section].relocations,
                relocation);
    builder_put(builder, 0, width);
}

void builder_put_reference(Builder *builder, RelocationKind kind, size_t width, SectionId section,
                           uint64_t offset) {
    builder_put_symbol(builder, kind, width, section_symbol(builder, section), offset);
}

size_t builder_open_length(Builder *builder, size_t width) {
    builder_put(builder, 0, width);
    return builder->bytes.count - width;
}

void builder_close_length(Builder *builder, size_t at, size_t width) {
    store_le(builder->bytes.items + at, builder->bytes.count - at - width, width);
}

bool object_has_section(const Object *object, Text prefix) {
    FOR_EACH (const Section, section, &object->sections)
        if (text_starts_with(section->name, prefix))
            return true;
    return false;
}
