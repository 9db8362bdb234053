/* Salvage's alignment, against Myers' greedy algorithm as the specification gives it. */
#include "tests/support/support.h"

#include "base/arithmetic.h"
#include "base/map.h"
#include "matcher/salvage/align.h"

static const char *const alignments[][3] = {
    {"abc", "abc", "012"}, {"abc", "", "---"}, {"", "abc", ""},
    {"aa", "a", "0-"},     {"ab", "ba", "-0"}, {"abcabba", "cbabac", "--023-4"},
};

START_TEST(ties_break_as_in_llvm) {
    mpd_u64s lists[2] = {{0}};
    for (size_t side = 0; side < 2; side++) {
        for (const char *letter = alignments[_i][side]; *letter; letter++)
            ck_assert(mpd_vec_push(&lists[side], (uint64_t)*letter));
    }
    mpd_u32s partners = {0};
    ck_assert_int_eq(mpd_align(&lists[0], &lists[1], &partners, NULL), MPD_OK);
    char text[16] = "";
    for (size_t i = 0; i < partners.count; i++)
        text[i] = "0123456789-"[MPD_MIN(partners.items[i], 10)];
    ck_assert_str_eq(text, alignments[_i][2]);
    free(lists[0].items);
    free(lists[1].items);
    free(partners.items);
}
END_TEST

/* The paths with some number of edits are a row of a triangle, by their skips in A. */
static size_t path_at(size_t edits, size_t skips) {
    return edits * (edits + 1) / 2 + skips;
}

static bool skips_a(const mpd_u32s *reached, size_t edits, size_t skips) {
    const uint32_t *shorter = reached->items + path_at(edits - 1, 0);
    return skips > 0 && (skips == edits || shorter[skips - 1] >= shorter[skips]);
}

static size_t start_of(const mpd_u32s *reached, size_t edits, size_t skips) {
    if (edits == 0)
        return 0;
    bool skipped = skips_a(reached, edits, skips);
    return reached->items[path_at(edits - 1, skips - skipped)] + skipped;
}

static void align_greedily(const mpd_u64s *a, const mpd_u64s *b, uint32_t *partners) {
    mpd_u32s reached = {0};
    size_t edits = 0, skips = 0;
    for (;; skips = skips < edits ? skips + 1 : 0, edits += skips == 0) {
        size_t x = start_of(&reached, edits, skips), y = x + edits - 2 * skips;
        while (x < a->count && y < b->count && a->items[x] == b->items[y])
            x++, y++;
        if (!mpd_vec_push(&reached, (uint32_t)x))
            abort();
        if (x >= a->count && y >= b->count)
            break;
    }
    memset(partners, 0xff, a->count * sizeof *partners);
    for (;; skips -= skips_a(&reached, edits, skips), edits--) {
        for (size_t x = start_of(&reached, edits, skips); x < reached.items[path_at(edits, skips)];
             x++)
            partners[x] = (uint32_t)(x + edits - 2 * skips);
        if (edits == 0)
            break;
    }
    free(reached.items);
}

/* Runs of items are dropped, added and kept, some of them long enough to widen the band. */
static void make_lists(uint64_t seed, mpd_u64s *a, mpd_u64s *b) {
    const uint64_t alphabets[] = {1, 2, 5, 100, 100000};
    uint64_t alphabet = alphabets[seed % MPD_COUNT_OF(alphabets)];
    uint64_t longest = seed % 4 == 0 ? 900 : seed % 4 == 1 ? 70 : 5;
    for (uint64_t runs = 1 + random_below(&seed, 9); runs > 0; runs--) {
        uint64_t sides = 1 + random_below(&seed, 3);
        for (uint64_t length = random_below(&seed, longest); length > 0; length--) {
            uint64_t item = random_below(&seed, alphabet);
            if ((sides & 1 && !mpd_vec_push(a, item)) || (sides & 2 && !mpd_vec_push(b, item)))
                abort();
        }
    }
}

START_TEST(the_pairs_are_those_of_the_greedy_algorithm) {
    for (uint64_t seed = 0; seed < 400; seed++) {
        mpd_u64s a = {0}, b = {0};
        mpd_u32s partners = {0};
        make_lists(seed, &a, &b);
        uint32_t *expected = mpd_new_array(uint32_t, a.count);
        align_greedily(&a, &b, expected);
        ck_assert_int_eq(mpd_align(&a, &b, &partners, NULL), MPD_OK);
        ck_assert_uint_eq(partners.count, a.count);
        ck_assert_msg(!a.count || memcmp(partners.items, expected, a.count * sizeof *expected) == 0,
                      "seed %d", (int)seed);
        free(expected);
        free(a.items);
        free(b.items);
        free(partners.items);
    }
}
END_TEST

START_TEST(one_call_is_found_among_50000_changed_ones) {
    mpd_u64s a = {0}, b = {0};
    for (uint64_t i = 0; i <= 50000; i++) {
        if (!mpd_vec_push(&a, i == 7 ? 0 : 1 + 2 * i) ||
            !mpd_vec_push(&b, i == 49000 ? 0 : 2 + 2 * i))
            abort();
    }
    mpd_u32s partners = {0};
    ck_assert_int_eq(mpd_align(&a, &b, &partners, NULL), MPD_OK);
    size_t paired = 0;
    for (size_t i = 0; i < partners.count; i++)
        paired += partners.items[i] != MPD_NONE;
    ck_assert_uint_eq(paired, 1);
    ck_assert_uint_eq(partners.items[7], 49000);
    free(a.items);
    free(b.items);
    free(partners.items);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, ties_break_as_in_llvm, 0, MPD_COUNT_OF(alignments));
    tcase_add_test(tests, the_pairs_are_those_of_the_greedy_algorithm);
    tcase_add_test(tests, one_call_is_found_among_50000_changed_ones);
}
