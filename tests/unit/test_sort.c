/* The radix sorts agree with qsort, whatever the spread of the keys and the number of threads. */
#include "base/sort.h"

#include "base/arithmetic.h"
#include "base/text_ranks.h"
#include "base/vec.h"
#include "tests/support/support.h"

static const size_t counts[] = {0, 1, 16, 17, 300, 4097, 21000};

static uint64_t next_random(uint64_t *state) {
    return mpd_scramble(++*state, 0xa0761d6478bd642fU);
}

static int compare_rows(const void *left, const void *right) {
    const mpd_keyed_row *a = left, *b = right;
    int order = MPD_ORDER(a->high, b->high);
    order = order ? order : MPD_ORDER(a->low, b->low);
    return order ? order : MPD_ORDER(a->index, b->index);
}

/* Shifts of up to `spread` give keys of all magnitudes, and many equal ones. */
static uint64_t random_key(uint64_t *state, unsigned spread) {
    return next_random(state) >> (63 - next_random(state) % spread);
}

START_TEST(keyed_rows_keep_their_order_among_equals) {
    size_t count = counts[_i];
    uint64_t state = count;
    mpd_keyed_row *rows = mpd_new_array(mpd_keyed_row, count);
    mpd_keyed_row *expected = mpd_new_array(mpd_keyed_row, count);
    for (unsigned threads = 1; threads <= 6; threads++) {
        for (uint32_t i = 0; i < count; i++) {
            uint64_t high = random_key(&state, threads % 2 ? 64 : 3);
            rows[i] = expected[i] = (mpd_keyed_row){high, random_key(&state, 64 / threads), i};
        }
        mpd_sort(expected, count, sizeof *expected, compare_rows);
        ck_assert(mpd_sort_keyed_rows_on(threads, rows, count));
        size_t equal = 0;
        for (size_t i = 0; i < count; i++)
            equal += compare_rows(&rows[i], &expected[i]) == 0;
        ck_assert_uint_eq(equal, count);
    }
    free(rows);
    free(expected);
}
END_TEST

static int compare_sequences(const void *left, const void *right) {
    const mpd_sequence *a = left, *b = right;
    int order = mpd_sequence_compare(a, b);
    return order ? order : MPD_ORDER(a->tag, b->tag);
}

/* Most items are the greatest that the bound allows, so sequences share long prefixes. */
START_TEST(sequences_are_ordered_by_their_items_and_then_their_tags) {
    enum {
        LONGEST = 12
    };
    static const uint32_t bounds[] = {3, 255, 70000, MPD_NONE};
    size_t count = counts[_i];
    uint64_t state = count;
    uint32_t *items = mpd_new_array(uint32_t, count * LONGEST);
    mpd_sequence *sequences = mpd_new_array(mpd_sequence, count);
    mpd_sequence *expected = mpd_new_array(mpd_sequence, count);
    for (unsigned threads = 1; threads <= MPD_COUNT_OF(bounds); threads++) {
        uint32_t bound = bounds[threads - 1];
        for (size_t i = 0; i < count * LONGEST; i++)
            items[i] =
                next_random(&state) % 5 ? bound - 1 : (uint32_t)(next_random(&state) % bound);
        for (uint32_t i = 0; i < count; i++)
            sequences[i] = expected[i] = (mpd_sequence){
                items + i * LONGEST, (uint32_t)(next_random(&state) % (LONGEST + 1)), ~i};
        mpd_sort(expected, count, sizeof *expected, compare_sequences);
        ck_assert(mpd_sort_sequences(sequences, count, bound, threads));
        ck_assert_int_eq(memcmp(sequences, expected, count * sizeof *expected), 0);
    }
    free(items);
    free(sequences);
    free(expected);
}
END_TEST

START_TEST(texts_are_ranked_as_strcmp_orders_them) {
    enum {
        COUNT = 600,
        ROOM = 52
    };
    static char storage[COUNT][ROOM];
    const char *texts[COUNT], *distinct[COUNT];
    uint32_t ranks[COUNT];
    uint64_t state = 1;
    size_t count = 0;
    for (size_t i = 0; i < COUNT; i++) {
        size_t size = next_random(&state) % ROOM;
        memset(storage[i], 'm', size);
        if (size && i % 2)
            storage[i][next_random(&state) % size] = (char)(i % 4 == 1 ? 'a' : '\xe9');
        texts[i] = i % 50 == 0 ? NULL : storage[i % 7 ? i : i - 1];
        if (texts[i])
            distinct[count++] = texts[i];
    }
    count = mpd_sort_unique(distinct, count, sizeof *distinct, mpd_compare_text);
    ck_assert(mpd_rank_texts(texts, COUNT, ranks));
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert_uint_le(ranks[i], count);
        ck_assert_pstr_eq(ranks[i] ? distinct[ranks[i] - 1] : NULL, texts[i]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, keyed_rows_keep_their_order_among_equals, 0, MPD_COUNT_OF(counts));
    tcase_add_loop_test(tests, sequences_are_ordered_by_their_items_and_then_their_tags, 0,
                        MPD_COUNT_OF(counts));
    tcase_add_test(tests, texts_are_ranked_as_strcmp_orders_them);
}
