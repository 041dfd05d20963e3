/* Sorting keeps ties in order, and searching finds what is there. */
#include "unit/unit.h"

#include "base/sort.h"
#include "random.h"

enum { MOST_ITEMS = 300 };

/* Of a size that is no multiple of a word. */
typedef struct SortedItem {
    uint16_t key, old_place, check;
} SortedItem;

static int compare_item_keys(const void *first, const void *second) {
    return ((const SortedItem *)first)->key - ((const SortedItem *)second)->key;
}

static void sort_random_items(Job *job, size_t count, unsigned key_count, uint64_t *seed) {
    SortedItem before[MOST_ITEMS], after[MOST_ITEMS];
    for (size_t i = 0; i < count; i++) {
        uint16_t key = (uint16_t)(next_random(seed) % key_count);
        before[i] = (SortedItem){key, (uint16_t)i, (uint16_t)next_random(seed)};
        after[i] = before[i];
    }
    sort_items(job, after, count, sizeof *after, compare_item_keys);

    size_t next = 0;
    for (unsigned key = 0; key < key_count; key++) {
        size_t first = next;
        for (size_t i = 0; i < count; i++) {
            if (before[i].key == key) {
                assert_memory_equal(&after[next], &before[i], sizeof *after);
                next++;
            }
        }
        SortedItem wanted = {.key = (uint16_t)key};
        const SortedItem *found =
            search_items(&wanted, after, count, sizeof *after, compare_item_keys);
        if (first == next)
            assert_null(found);
        else
            assert_true(found >= after + first && found < after + next);
    }
}

static void sort_every_length(Job *job, void *unused) {
    (void)unused;
    uint64_t seed = 1;
    for (size_t count = 0; count <= MOST_ITEMS; count++) {
        sort_random_items(job, count, 3, &seed);
        sort_random_items(job, count, MOST_ITEMS, &seed);
    }
}

static void ties_keep_their_order_and_each_key_is_found(void **state) {
    (void)state;
    assert_int_equal(job_run(NULL, sort_every_length, NULL), ASM_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_keep_their_order_and_each_key_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
