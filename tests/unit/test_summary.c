#include "tests/support/support.h"

static const struct {
    uint64_t count, lifetime, density;
    mpd_class expected; /* with hot hints */
} vectors[] = {
    {1, 200000, 4, MPD_COLD},
    {100, 19999999, 0, MPD_COLD},
    {1000, 199999993, 0, MPD_COLD},
    {1, 200000, 5, MPD_WARM},
    {1, 199999, 0, MPD_WARM},
    {1000, 199999991, 0, MPD_WARM},
    {10000000, 2000000000000, 49999999, MPD_WARM},
    {0, 900000, 0, MPD_WARM},
    {1, 0, 100000, MPD_WARM},
    {1, 0, 100001, MPD_HOT},
};

START_TEST(classes_are_llvms_in_single_precision) {
    uint64_t counters[32] = {[MPD_ALLOC_COUNT] = vectors[_i].count,
                             [MPD_TOTAL_LIFETIME] = vectors[_i].lifetime,
                             [MPD_TOTAL_LIFETIME_ACCESS_DENSITY] = vectors[_i].density};
    mpd_context context = {.counters = counters};
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    thresholds.use_hot_hints = 1;
    ck_assert_int_eq(mpd_classify(&context, &thresholds), vectors[_i].expected);
    ck_assert_int_eq(mpd_classify(&context, NULL),
                     vectors[_i].expected == MPD_COLD ? MPD_COLD : MPD_WARM);
}
END_TEST

static bool count_context(void *user, const mpd_context *context) {
    *(uint64_t *)user += context->counters[MPD_ALLOC_COUNT] * 100 + 1;
    return true;
}

START_TEST(a_context_counts_once_however_it_is_filed) {
    mpd_profile *profile = NULL;
    ASSERT_OK(mpd_profile_open(
        &profile, _i ? SOURCE_DIR "/tests/data/everything.yaml" : SOURCE_DIR "/examples/store.yaml",
        NULL, &err));
    bytes file = write_profile(profile, MPD_FORMAT_MPD);
    mpd_profile_free(profile);
    ASSERT_OK(mpd_profile_open_memory(&profile, file.data, file.size, NULL, &err));

    mpd_summary summary;
    uint64_t counted = 0;
    ASSERT_OK(mpd_profile_summary(profile, NULL, &summary, &err));
    ASSERT_OK(mpd_profile_each_context(profile, count_context, &counted, &err));
    ck_assert_uint_eq(summary.fields[MPD_SUMMARY_CONTEXTS], _i ? 3 : 5);
    ck_assert_uint_eq(summary.fields[MPD_SUMMARY_ALLOCATIONS], _i ? 3 : 211);
    ck_assert_uint_eq(summary.fields[MPD_SUMMARY_COLD_BYTES], _i ? 4096 : 1376256);
    ck_assert_uint_eq(counted, _i ? 303 : 21105);
    mpd_profile_free(profile);
    free(file.data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, classes_are_llvms_in_single_precision, 0,
                        sizeof vectors / sizeof *vectors);
    tcase_add_loop_test(tests, a_context_counts_once_however_it_is_filed, 0, 2);
}
