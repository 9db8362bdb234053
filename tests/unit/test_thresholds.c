#include "tests/support/support.h"

/* One context lives 8 s and is idle, and one lives 2.1 s and is idle too. */
static const char two_contexts[] =
    "HeapProfileRecords: [{GUID: f, AllocSites: ["
    "{Callstack: [{Function: f, LineOffset: 1, Column: 1, IsInlineFrame: false}],"
    " MemInfoBlock: {AllocCount: 1, TotalSize: 10, TotalLifetime: 8000}},"
    "{Callstack: [{Function: f, LineOffset: 2, Column: 1, IsInlineFrame: false}],"
    " MemInfoBlock: {AllocCount: 1, TotalSize: 300, TotalLifetime: 2100}}]}]";

static bytes file_that_stores(uint32_t cold_lifetime) {
    mpd_profile *profile = open_text(two_contexts);
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    thresholds.cold_lifetime = cold_lifetime;
    mpd_write_options options = MPD_WRITE_OPTIONS_INIT;
    options.thresholds = &thresholds;
    bytes file = {0};
    FILE *stream = open_memstream(&file.data, &file.size);
    ASSERT_OK(mpd_profile_write(profile, stream, &options, NULL, &err));
    fclose(stream);
    mpd_profile_free(profile);
    return file;
}

static mpd_profile *merge_of(uint32_t first_lifetime, uint32_t second_lifetime, bytes files[2]) {
    files[0] = file_that_stores(first_lifetime);
    files[1] = file_that_stores(second_lifetime);
    mpd_input inputs[] = {{"a", files[0].data, files[0].size, 1},
                          {"b", files[1].data, files[1].size, 1}};
    mpd_profile *profile;
    ASSERT_OK(mpd_merge(&profile, inputs, 2, NULL, &err));
    return profile;
}

static void free_merge(mpd_profile *profile, bytes files[2]) {
    mpd_profile_free(profile);
    free(files[0].data);
    free(files[1].data);
}

START_TEST(each_source_sets_the_thresholds_that_are_not_fixed) {
    const uint32_t lifetimes[] = {
        [MPD_THRESHOLDS_FITTED] = 2, [MPD_THRESHOLDS_STORED] = 7, [MPD_THRESHOLDS_DEFAULT] = 200};
    bytes files[2];
    mpd_profile *profile = merge_of(200, 7, files);
    mpd_thresholds thresholds = {sizeof thresholds, 3, 55, 55, 1};
    uint64_t run_ms = 1;
    ASSERT_OK(mpd_profile_choose_thresholds(profile, (mpd_threshold_source)_i,
                                            MPD_FIXED_COLD_DENSITY, &thresholds, &run_ms, &err));
    ck_assert(mpd_thresholds_equal(
        &thresholds, &(mpd_thresholds){sizeof thresholds, 3, lifetimes[_i], 1000, 0}));
    ck_assert_uint_eq(run_ms, _i == MPD_THRESHOLDS_FITTED ? 8000 : 0);
    ck_assert_int_eq(mpd_profile_choose_thresholds(profile, (mpd_threshold_source)_i, 16,
                                                   &thresholds, NULL, NULL),
                     MPD_E_MISUSE);
    free_merge(profile, files);
}
END_TEST

START_TEST(stored_thresholds_that_differ_need_both_cold_ones_fixed) {
    bytes files[2];
    mpd_profile *profile = merge_of(5, 7, files);
    mpd_thresholds thresholds = {sizeof thresholds, 3, 55, 55, 0};
    ck_assert_int_eq(mpd_profile_choose_thresholds(profile, MPD_THRESHOLDS_STORED,
                                                   MPD_FIXED_COLD_LIFETIME, &thresholds, NULL,
                                                   NULL),
                     MPD_E_MISUSE);
    ASSERT_OK(mpd_profile_choose_thresholds(profile, MPD_THRESHOLDS_STORED,
                                            MPD_FIXED_COLD_LIFETIME | MPD_FIXED_COLD_DENSITY,
                                            &thresholds, NULL, &err));
    ck_assert(
        mpd_thresholds_equal(&thresholds, &(mpd_thresholds){sizeof thresholds, 3, 55, 1000, 0}));
    free_merge(profile, files);
}
END_TEST

START_TEST(the_margin_has_the_bytes_that_a_shorter_run_would_not_find_cold) {
    mpd_profile *profile = open_text(two_contexts);
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    thresholds.cold_lifetime = 2;
    uint64_t cold, narrow;
    ASSERT_OK(mpd_profile_cold_margin(profile, &thresholds, &cold, &narrow, &err));
    ck_assert_uint_eq(cold, 310);
    ck_assert_uint_eq(narrow, 300);
    mpd_profile_free(profile);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_source_sets_the_thresholds_that_are_not_fixed, 0, 3);
    tcase_add_test(tests, stored_thresholds_that_differ_need_both_cold_ones_fixed);
    tcase_add_test(tests, the_margin_has_the_bytes_that_a_shorter_run_would_not_find_cold);
}
