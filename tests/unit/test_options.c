/* Options structs from callers that were compiled against an older or a newer release. */
#include "tests/support/support.h"

static const char YAML[] = "---\nHeapProfileRecords:\n"
                           "  - GUID: f\n"
                           "    AllocSites:\n"
                           "      - Callstack:\n"
                           "          - { Function: f, LineOffset: 1, Column: 2, "
                           "IsInlineFrame: false }\n"
                           "        MemInfoBlock: { AllocCount: 1, TotalSize: 8, TotalLifetime: "
                           "300000, TotalLifetimeAccessDensity: 1 }\n"
                           "...\n";

static mpd_profile *profile;

static void open_profile(void) {
    profile = open_text(YAML);
}

static void free_profile(void) {
    mpd_profile_free(profile);
}

static mpd_status use_read(const void *options, mpd_error *err) {
    mpd_profile *opened;
    mpd_status status = mpd_profile_open_memory(&opened, YAML, strlen(YAML), options, err);
    mpd_profile_free(opened);
    return status;
}

static mpd_status use_write(const void *options, mpd_error *err) {
    FILE *stream = tmpfile();
    mpd_status status = mpd_profile_write(profile, stream, options, NULL, err);
    fclose(stream);
    return status;
}

static mpd_status use_thresholds(const void *options, mpd_error *err) {
    mpd_summary summary;
    return mpd_profile_summary(profile, options, &summary, err);
}

static mpd_status use_rank(const void *options, mpd_error *err) {
    mpd_ranking *ranking;
    mpd_status status = mpd_profile_rank(profile, options, &ranking, err);
    mpd_ranking_free(ranking);
    return status;
}

static mpd_status use_export(const void *options, mpd_error *err) {
    mpd_ranking *ranking;
    ck_assert_int_eq(mpd_profile_rank(profile, NULL, &ranking, NULL), MPD_OK);
    FILE *stream = tmpfile();
    mpd_status status = mpd_ranking_export(ranking, stream, options, err);
    fclose(stream);
    mpd_ranking_free(ranking);
    return status;
}

static mpd_status use_match(const void *options, mpd_error *err) {
    mpd_matcher *matcher;
    mpd_status status = mpd_matcher_new(&matcher, profile, options, err);
    mpd_matcher_free(matcher);
    return status;
}

static mpd_status use_call(const void *options, mpd_error *err) {
    mpd_module *module;
    ck_assert_int_eq(mpd_module_new(&module, NULL), MPD_OK);
    ck_assert_int_eq(mpd_module_add_function(module, "f", 0, NULL), MPD_OK);
    mpd_status status = mpd_module_add_call(module, options, err);
    mpd_module_free(module);
    return status;
}

static mpd_status use_decision(const void *options, mpd_error *err) {
    mpd_decision *decision;
    mpd_status status = mpd_decision_inline(&decision, options, options, NULL, err);
    mpd_decision_free(decision);
    return status;
}

static const struct {
    const void *defaults;
    mpd_status (*use)(const void *options, mpd_error *err);
} KINDS[] = {
    {&(const mpd_read_options)MPD_READ_OPTIONS_INIT, use_read},
    {&(const mpd_write_options)MPD_WRITE_OPTIONS_INIT, use_write},
    {&(const mpd_thresholds)MPD_THRESHOLDS_INIT, use_thresholds},
    {&(const mpd_rank_options)MPD_RANK_OPTIONS_INIT, use_rank},
    {&(const mpd_export_options)MPD_EXPORT_OPTIONS_INIT, use_export},
    {&(const mpd_match_options)MPD_MATCH_OPTIONS_INIT, use_match},
    {&(const mpd_module_call)MPD_MODULE_CALL_INIT, use_call},
    {&(const mpd_decision)MPD_DECISION_INIT, use_decision},
};

static size_t size_of(const void *options) {
    return *(const size_t *)options;
}

/* A copy of exactly `size` bytes, so that ASan sees a read past an older caller's struct. */
static unsigned char *resized(const void *options, size_t size) {
    unsigned char *copy = calloc(1, size);
    ck_assert_ptr_nonnull(copy);
    memcpy(copy, options, size < size_of(options) ? size : size_of(options));
    memcpy(copy, &size, sizeof size);
    return copy;
}

START_TEST(shorter_and_longer_structs_work) {
    size_t longest = size_of(KINDS[_i].defaults) + 32;
    for (size_t size = sizeof size; size <= longest; size += sizeof size) {
        void *options = resized(KINDS[_i].defaults, size);
        ASSERT_OK(KINDS[_i].use(options, &err));
        free(options);
    }
}
END_TEST

START_TEST(an_unknown_option_that_is_set_is_refused) {
    size_t size = size_of(KINDS[_i].defaults) + 8;
    unsigned char *options = resized(KINDS[_i].defaults, size);
    options[size - 1] = 1;
    mpd_error err;
    ck_assert_int_eq(KINDS[_i].use(options, &err), MPD_E_UNSUPPORTED);
    ASSERT_CONTAINS(err.message, "upgrade");
    free(options);
}
END_TEST

/* A library of release 1.1 refuses a struct that has anything else after `pgo_options`. */
START_TEST(new_read_options_start_as_zero) {
    static const mpd_read_options defaults = MPD_READ_OPTIONS_INIT;
    for (size_t i = offsetof(mpd_read_options, pgo_rename); i < sizeof defaults; i++)
        ck_assert_uint_eq(((const unsigned char *)&defaults)[i], 0);
}
END_TEST

START_TEST(limits_for_traces_apply_only_with_their_option) {
    static const char text[] = ":temporal_prof_traces\n1\n1\n1\nf,g\nf\n1\n1\n1\n";
    mpd_input input = {.data = text, .data_size = sizeof text - 1, .weight = 1};
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.keep_pgo_counters = true;
    mpd_profile *traced = NULL;
    ASSERT_OK(mpd_merge(&traced, &input, 1, &options, &err));
    ck_assert_uint_eq(mpd_profile_pgo(traced)->trace_count, 1);
    ck_assert_uint_eq(mpd_profile_pgo(traced)->traces[0].function_count, 2);
    mpd_profile_free(traced);

    options.pgo_max_traces = options.pgo_max_trace_length = 1;
    ck_assert_int_eq(mpd_merge(&traced, &input, 1, &options, NULL), MPD_E_MISUSE);
    options.pgo_options = MPD_PGO_TRACE_LIMITS;
    ASSERT_OK(mpd_merge(&traced, &input, 1, &options, &err));
    ck_assert_uint_eq(mpd_profile_pgo(traced)->traces[0].function_count, 1);
    mpd_profile_free(traced);
}
END_TEST

START_TEST(a_zeroed_struct_is_refused) {
    size_t zeros[32] = {0};
    ck_assert_int_eq(KINDS[_i].use(zeros, NULL), MPD_E_MISUSE);
}
END_TEST

START_TEST(fields_that_a_caller_lacks_keep_their_defaults) {
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    thresholds.cold_lifetime = 7;
    thresholds.hot_density = 9;
    thresholds.size = offsetof(mpd_thresholds, hot_density);
    mpd_summary summary;
    ASSERT_OK(mpd_profile_summary(profile, &thresholds, &summary, &err));
    ck_assert_uint_eq(summary.fields[MPD_SUMMARY_COLD_LIFETIME], 7);
    ck_assert_uint_eq(summary.fields[MPD_SUMMARY_HOT_DENSITY], 1000);
}
END_TEST

void add_tests(TCase *tests) {
    int kinds = sizeof KINDS / sizeof *KINDS;
    tcase_add_checked_fixture(tests, open_profile, free_profile);
    tcase_add_loop_test(tests, shorter_and_longer_structs_work, 0, kinds);
    tcase_add_loop_test(tests, an_unknown_option_that_is_set_is_refused, 0, kinds);
    tcase_add_loop_test(tests, a_zeroed_struct_is_refused, 0, kinds);
    tcase_add_test(tests, new_read_options_start_as_zero);
    tcase_add_test(tests, limits_for_traces_apply_only_with_their_option);
    tcase_add_test(tests, fields_that_a_caller_lacks_keep_their_defaults);
}
