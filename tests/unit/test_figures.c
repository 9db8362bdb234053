#include "tests/support/support.h"

#define GOLDEN SOURCE_DIR "/tests/data/golden-figures.mpd"

enum {
    RELEASED_COUNTERS = 26
};

/* As a program does that was written before there were figures. */
static bool copy_as_released(void *builder, const mpd_context *context) {
    uint64_t counters[RELEASED_COUNTERS];
    memcpy(counters, context->counters, sizeof counters);
    mpd_context copy = *context;
    copy.counters = counters;
    ck_assert_uint_eq(context->present >> RELEASED_COUNTERS, 0);
    ASSERT_OK(mpd_builder_add_context(builder, &copy, &err));
    return true;
}

START_TEST(a_released_program_sees_only_llvms_counters) {
    mpd_profile *recorded = NULL, *copy = NULL;
    mpd_builder *builder = NULL;
    ck_assert_ptr_null(mpd_counter_name(MPD_PEAK_BYTES));
    ASSERT_OK(mpd_profile_open(&recorded, GOLDEN, NULL, &err));
    ASSERT_OK(mpd_builder_new(&builder, &err));
    ASSERT_OK(mpd_profile_each_context(recorded, copy_as_released, builder, &err));
    if (_i)
        ASSERT_OK(mpd_builder_add_profile(builder, recorded, 1, NULL, &err));
    ASSERT_OK(mpd_builder_finish(builder, &copy, &err));
    ck_assert_int_eq(mpd_profile_certainty(copy, MPD_PEAK_BYTES), _i ? MPD_PARTIAL : MPD_UNKNOWN);
    ck_assert_int_eq(mpd_profile_certainty(copy, MPD_TOTAL_ACCESS_COUNT), MPD_MEASURED);
    mpd_builder_free(builder);
    mpd_profile_free(copy);
    mpd_profile_free(recorded);
}
END_TEST

START_TEST(a_weight_multiplies_the_sums_and_the_series) {
    mpd_profile *profile = NULL;
    mpd_figures sums;
    ASSERT_OK(mpd_merge(&profile, &(mpd_input){.path = GOLDEN, .weight = 3}, 1, NULL, &err));
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    thresholds.cold_lifetime = 1;
    ASSERT_OK(mpd_profile_figures(profile, &thresholds, &sums, &err));
    ck_assert(sums.peak_bytes == 2700 && sums.live_bytes == 900);
    ck_assert(sums.held_bytes == 600 && sums.cold_held_bytes == 450);
    mpd_series series = mpd_profile_series(profile);
    ck_assert(series.count == 251 && series.step_ms == 4 && series.duration_ms == 1000);
    ck_assert(series.live_bytes[0] == 30 && series.live_bytes[100] == 2700);
    ck_assert_uint_eq(series.live_bytes[250], 900);
    mpd_profile_free(profile);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_released_program_sees_only_llvms_counters, 0, 2);
    tcase_add_test(tests, a_weight_multiplies_the_sums_and_the_series);
}
