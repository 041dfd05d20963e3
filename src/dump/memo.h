/* Remembers the lines of a listing by the bytes that they came from.
 *
 * Code repeats itself: two in three of a large program's instructions have been seen shortly
 * before. If such a one is plain, so that its text does not depend on where it lies, its line is
 * copied, and it is not even decoded. */
#ifndef DUMP_MEMO_H
#define DUMP_MEMO_H

#include "base/bytes.h"

enum { MEMO_BITS = 12, LONGEST_MEMO_KEY = 8 };

typedef struct MemoEntry {
    uint64_t key;
    uint8_t length; /* 0 if the entry is empty */
    char text[87];  /* all that follows the address */
} MemoEntry;

typedef struct Memo {
    MemoEntry entries[1 << MEMO_BITS];
} Memo;

/* The length need not be part of a key, as no instruction is another with zeros added. Eight bytes
 * must be there to read. */
static inline uint64_t memo_key(const uint8_t *bytes, size_t length) {
    return load_le(bytes, 8) & UINT64_MAX >> (64 - 8 * length);
}

static inline MemoEntry *memo_entry(Memo *memo, uint64_t key) {
    return &memo->entries[hash_mix(0, key) >> (64 - MEMO_BITS)];
}

static inline void memo_keep(MemoEntry *entry, uint64_t key, Text text) {
    if (text.length > sizeof entry->text)
        return;
    entry->key = key;
    entry->length = (uint8_t)text.length;
    memcpy(entry->text, text.data, text.length);
}

#endif
