/* Bins give back what they were given, whether or not it went through a file. */
#include "base/bins.h"

#include "tests/support/support.h"

enum {
    BIN_COUNT = 7,
    WORDS = 100,
    ITEMS = 50000 /* 40 MB, which is flushed twice */
};

static void fill(uint64_t *words, size_t item) {
    for (size_t i = 0; i < WORDS; i++)
        words[i] = item * WORDS + i;
}

START_TEST(each_bin_keeps_its_bytes_in_order) {
    bool has_directory = _i == 0;
    setenv("TMPDIR", has_directory ? "." : "/no/such/directory", 1);
    mpd_bins bins;
    uint64_t words[WORDS];
    mpd_status status = mpd_bins_start(&bins, BIN_COUNT, NULL);
    for (size_t item = 0; status == MPD_OK && item < ITEMS; item++) {
        fill(words, item);
        status = mpd_bins_add(&bins, item % BIN_COUNT, words, sizeof words, NULL);
    }
    ck_assert_int_eq(status, MPD_OK);
    ck_assert_int_eq(bins.file_size > 0, has_directory);

    mpd_buffer taken = {0};
    size_t intact = 0;
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        ASSERT_OK(mpd_bins_take(&bins, bin, &taken, &err));
        for (size_t i = 0; i < taken.count / sizeof words; i++) {
            fill(words, bin + i * BIN_COUNT);
            intact += memcmp(taken.items + i * sizeof words, words, sizeof words) == 0;
        }
    }
    ck_assert_uint_eq(intact, ITEMS);
    free(taken.items);
    mpd_bins_free(&bins);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_bin_keeps_its_bytes_in_order, 0, 2);
}
