#include "cli/options.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct PoolBlock {
    _Alignas(max_align_t) struct PoolBlock *next;
} PoolBlock;

void *pool_allocate(Pool *pool, size_t size) {
    PoolBlock *block = calloc(1, sizeof(PoolBlock) + size);
    if (!block) {
        usage_error("out of memory");
        exit(EXIT_FAILURE);
    }
    block->next = pool->blocks;
    pool->blocks = block;
    return block + 1;
}

char *pool_format(Pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = pool_allocate(pool, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

/* Capacities are powers of two, so the count alone says when a list is full. */
void *pool_make_room(Pool *pool, const void *items, size_t count, size_t item_size) {
    if ((count & (count - 1)) != 0)
        return (void *)items;
    void *longer = pool_allocate(pool, (count ? 2 * count : 1) * item_size);
    return count ? memcpy(longer, items, count * item_size) : longer;
}

void pool_free(Pool *pool) {
    while (pool->blocks) {
        PoolBlock *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
}

void words_add(Pool *pool, Words *words, const char *word) {
    words->items = pool_make_room(pool, words->items, words->count, sizeof word);
    words->items[words->count++] = word;
}
