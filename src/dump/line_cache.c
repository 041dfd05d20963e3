#include "dump/line_cache.h"

#include "dump/margin.h"

#include <assert.h>

enum { INDEX_BITS = 12, SMALLEST_CACHED_SIZE = 32 << 10 };

typedef struct CachedLine {
    uint64_t key;
    uint32_t length; /* 0 if the entry is empty */
    char text[84];   /* all that follows the address; few lines are longer */
} CachedLine;

struct LineCache {
    CachedLine lines[1 << INDEX_BITS];
};

LineCache *line_cache_new(const Disassembly *disassembly, uint64_t size) {
    const Binary *binary = disassembly->binary;
    if (disassembly->is_source || disassembly->printer->output.coloured)
        return NULL;
    if (!binary->notes || size < SMALLEST_CACHED_SIZE)
        return NULL;
    return job_allocate_zeroed(binary->job, 1, sizeof(LineCache));
}

/* The length need not be part of a key, as no instruction is another with zeros added. */
static uint64_t key_of_instruction(const SweepItem *item) {
    assert(item->size > 0 && item->size <= LINE_CACHE_KEY_SIZE);
    uint64_t own_bits = UINT64_MAX >> (64 - 8 * item->size);
    return load_le(item->bytes, LINE_CACHE_KEY_SIZE) & own_bits;
}

static void print_and_remember(const Disassembly *disassembly, SweepItem *item, CachedLine *line) {
    const Binary *binary = disassembly->binary;
    const Bytes *output = &disassembly->printer->text;
    uint64_t room = binary_section(binary, item->place.section)->size - item->place.offset;
    x86_decode((Span){item->bytes, (size_t)room}, binary->bits, &item->decoded);

    size_t start = output->count;
    print_margin_bytes(disassembly->printer, item, 0, (size_t)item->size);
    print_instruction(disassembly, item);
    Text text = text_from(bytes_text(output), start);
    if (text.length > sizeof line->text)
        return;
    line->key = key_of_instruction(item);
    line->length = (uint32_t)text.length;
    memcpy(line->text, text.data, text.length);
}

void print_line_through_cache(const Disassembly *disassembly, LineCache *cache, SweepItem *item) {
    Printer *printer = disassembly->printer;
    uint64_t key = key_of_instruction(item);
    CachedLine *line = &cache->lines[hash_mix(0, key) >> (64 - INDEX_BITS)];
    print_margin_address(disassembly, item->address);
    if (line->length > 0 && line->key == key)
        bytes_append(printer->job, &printer->text, line->text, line->length);
    else
        print_and_remember(disassembly, item, line);
    print_line_end(printer);
}
