/* The options of a merge of counters, and the calls that look at its result. */
#include "tests/support/support.h"

static const char COUNTERS[] = ":ir\n"
                               "b\n1\n2\n10\n20\n1\n0\n1\n2\nelsewhere:1\na:5\n"
                               "a\n1\n2\n1\n2\n1\n0\n1\n0\n"
                               "a\n2\n1\n60\n"
                               "c\n1\n1\n7\n";

static mpd_read_options with(uint64_t pgo_options) {
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.keep_pgo_counters = true;
    options.pgo_options = pgo_options;
    return options;
}

static mpd_profile *open_counters(const mpd_read_options *options) {
    mpd_profile *profile;
    ASSERT_OK(mpd_profile_open_memory(&profile, COUNTERS, strlen(COUNTERS), options, &err));
    return profile;
}

static const char *join_a_and_b(void *user, const char *name) {
    char *asked = user;
    asked[strlen(asked)] = *name;
    return *name == 'c' ? NULL : "z";
}

START_TEST(records_that_get_one_name_are_added_up) {
    char asked[8] = "";
    mpd_read_options options = with(0);
    options.pgo_rename = join_a_and_b;
    options.pgo_rename_user = asked;
    mpd_profile *profile = open_counters(&options);
    const mpd_pgo *pgo = mpd_profile_pgo(profile);
    ck_assert_str_eq(asked, "abc");
    ck_assert_uint_eq(pgo->record_count, 2);
    ck_assert_str_eq(pgo->records[0]->name, "z");
    ck_assert_uint_eq(pgo->records[0]->guid, mpd_guid_verbatim("z"));
    ck_assert_uint_eq(pgo->records[0]->counts[1], 22);
    ck_assert_uint_eq(pgo->records[1]->counts[0], 60);
    mpd_profile_free(profile);

    options.pgo_options = MPD_PGO_AS_LISTED;
    ck_assert_int_eq(mpd_profile_open_memory(&profile, COUNTERS, strlen(COUNTERS), &options, NULL),
                     MPD_E_MISUSE);
}
END_TEST

START_TEST(targets_have_names_and_may_keep_their_order) {
    static const uint64_t choices[] = {0, MPD_PGO_AS_LISTED,
                                       MPD_PGO_AS_LISTED | MPD_PGO_UNRANKED_VALUES};
    mpd_read_options options = with(choices[_i]);
    mpd_profile *profile = open_counters(&options);
    const mpd_pgo *pgo = mpd_profile_pgo(profile);
    const mpd_pgo_site *site = pgo->records[_i ? 0 : 2]->sites[MPD_PGO_CALL_TARGETS];
    ck_assert_str_eq(mpd_pgo_name(pgo, site->values[_i == 2].value), "a");
    ck_assert_pstr_eq(mpd_pgo_name(pgo, site->values[_i != 2].value), _i ? "elsewhere" : NULL);
    mpd_profile_free(profile);
}
END_TEST

START_TEST(cutoffs_may_be_the_callers) {
    mpd_read_options options = with(0);
    mpd_profile *profile = open_counters(&options);
    mpd_pgo_cutoff cutoffs[] = {{.cutoff = 610000}, {.cutoff = 1000000}};
    ASSERT_OK(mpd_pgo_find_cutoffs(mpd_profile_pgo(profile), false, cutoffs, 2, &err));
    ck_assert(cutoffs[0].min_count == 20 && cutoffs[0].blocks == 2);
    ck_assert(cutoffs[1].min_count == 1 && cutoffs[1].blocks == 6);
    cutoffs[1].cutoff = 5;
    ck_assert_int_eq(mpd_pgo_find_cutoffs(mpd_profile_pgo(profile), false, cutoffs, 2, NULL),
                     MPD_E_MISUSE);
    mpd_profile_free(profile);
}
END_TEST

static void count_warnings(void *user, mpd_severity severity, const char *message) {
    *(int *)user += severity == MPD_WARNING && strstr(message, "empty");
}

START_TEST(empty_inputs_may_be_skipped_in_any_mode) {
    const mpd_input inputs[] = {{"killed", _i ? "# nothing\n" : "", _i ? 10 : 0, 1},
                                {"good", COUNTERS, strlen(COUNTERS), 1},
                                {"bad", ":x", 2, 1}};
    int warnings = 0;
    mpd_read_options options = with(MPD_PGO_SKIP_EMPTY);
    options.diagnostics = (mpd_diagnostics){count_warnings, &warnings};
    mpd_profile *profile;
    for (size_t count = 1; count <= 2; count++) {
        ASSERT_OK(mpd_merge(&profile, inputs, count, &options, &err));
        ck_assert_uint_eq(mpd_profile_pgo(profile)->record_count, count == 1 ? 0 : 4);
        ck_assert_uint_eq(mpd_profile_origin(profile)->inputs_skipped, 1);
        mpd_profile_free(profile);
    }
    ck_assert_int_eq(warnings, 2);
    ck_assert_int_eq(mpd_merge(&profile, inputs, 3, &options, NULL), MPD_E_CORRUPT);
    options.pgo_options = 0;
    ck_assert_int_ne(mpd_merge(&profile, inputs, 2, &options, NULL), MPD_OK);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, records_that_get_one_name_are_added_up);
    tcase_add_loop_test(tests, targets_have_names_and_may_keep_their_order, 0, 3);
    tcase_add_test(tests, cutoffs_may_be_the_callers);
    tcase_add_loop_test(tests, empty_inputs_may_be_skipped_in_any_mode, 0, 2);
}
