/* Deciding one allocation: types, trimming, pruning, thresholds, sizes and report lines. */
#include "tests/support/match_support.h"
#include "tests/support/support.h"

START_TEST(contexts_of_one_type_give_a_plain_hint) {
    expect_match("a x cold 1; a y cold 2", NULL, NULL, "a = cold");
    expect_match("a x notcold 1; a y notcold 2", NULL, NULL, "a = notcold");
}
END_TEST

START_TEST(hot_needs_the_option_and_every_context) {
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    thresholds.use_hot_hints = 1;
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.thresholds = &thresholds;
    expect_match("a x hot 1; a y hot 2", NULL, NULL, "a = notcold");
    expect_match("a x hot 1; a y hot 2", NULL, &options, "a = hot");
    expect_match("a x hot 1; a y notcold 2", NULL, &options, "a = notcold");
    expect_match("a x hot 1; a y cold 2", NULL, &options, "a = a x notcold; a y cold");
}
END_TEST

START_TEST(classification_follows_the_thresholds) {
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.thresholds = &thresholds;
    thresholds.cold_lifetime = 300;
    expect_match("a cold 1", NULL, &options, "a = cold");
    thresholds.cold_lifetime = 301;
    expect_match("a cold 1", NULL, &options, "a = notcold");
}
END_TEST

START_TEST(entries_are_trimmed_where_the_type_is_settled) {
    expect_match("a b x w cold 1; a b x m cold 1; a b y w m notcold 1", NULL, NULL,
                 "a = a b x cold; a b y notcold");
}
END_TEST

START_TEST(pruning_keeps_the_first_of_the_deepest_not_cold_entries) {
    expect_match(MIXED_PROFILE, NULL, NULL, "a = a w z notcold; a w x cold");
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.keep_all_not_cold_contexts = true;
    expect_match(MIXED_PROFILE, NULL, &options,
                 "a = a w z notcold; a w x cold; a w y notcold; a m notcold");
}
END_TEST

START_TEST(a_context_that_ends_at_a_mixed_node_is_shadowed) {
    match_case subject = run_match("a w cold 70; a w x notcold 1", NULL, NULL);
    ck_assert_str_eq(allocations_text(subject.match), "a = a w x notcold");
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->cold_bytes_lost[MPD_LOSS_SHADOWED], 70);
    free_case(&subject);
}
END_TEST

START_TEST(the_matching_threshold_is_met_exactly) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.matching_cold_threshold = 75;
    match_case subject = run_match(MIXED_PROFILE, NULL, &options);
    ck_assert_str_eq(allocations_text(subject.match), "a = cold");
    ck_assert_int_eq(mpd_match_get_allocation(subject.match, 0)->decision->reason,
                     MPD_REASON_DOMINANT);
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->not_cold_bytes_hinted_cold, 300);
    free_case(&subject);
    expect_match("a x cold 899; a y notcold 300", NULL, &options, "a = a x cold; a y notcold");
}
END_TEST

START_TEST(shares_of_huge_sizes_do_not_wrap) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.matching_cold_threshold = 50;
    expect_match("a x cold 0x4000000000000000; a y notcold 5", NULL, &options, "a = cold");
}
END_TEST

START_TEST(the_callsite_threshold_is_met_exactly) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.callsite_cold_threshold = 90;
    match_case subject = run_match(MIXED_PROFILE, NULL, &options);
    ck_assert_str_eq(allocations_text(subject.match), "a = a w x cold; a m notcold");
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->not_cold_bytes_hinted_cold, 100);
    free_case(&subject);
    options.callsite_cold_threshold = 91;
    expect_match(MIXED_PROFILE, NULL, &options, "a = a w z notcold; a w x cold");
}
END_TEST

START_TEST(dropped_entries_still_count_further_up) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.callsite_cold_threshold = 80;
    /* Without the bytes discarded at w, or pruned there, the root would reach 80%. */
    expect_match("a w x cold 80; a w y notcold 20; a m notcold 1", NULL, &options,
                 "a = a w x cold; a m notcold");
    expect_match("a w x cold 80; a w z notcold 1; a w y notcold 40; a m cold 1", NULL, &options,
                 "a = a w z notcold; a w x cold; a m cold");
}
END_TEST

START_TEST(one_copy_of_a_context_is_used) {
    expect_match("a* w cold 5; a w notcold 4", NULL, NULL, "a = cold");
    expect_match("a* w cold 4; a w notcold 5", NULL, NULL, "a = notcold");
    expect_match("a* w cold 5; a w notcold 5", NULL, NULL, "a = notcold");
    expect_match("a* w notcold 5; a w cold 5", NULL, NULL, "a = notcold");
}
END_TEST

START_TEST(the_cloning_threshold_records_every_size) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.cloning_cold_threshold = 99;
    expect_match(MIXED_PROFILE, NULL, &options, "a = a w z notcold 40; a w x cold 900");
}
END_TEST

START_TEST(only_large_cold_sizes_are_recorded_against_the_whole_profile) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.min_percent_max_cold_size = 50;
    expect_match("a x cold 500; a y cold 499; a w notcold 900; b cold 1000", "a: new @ a", &options,
                 "a = a x cold 500; a y cold; a w notcold");
}
END_TEST

START_TEST(the_largest_cold_size_comes_from_a_stored_summary) {
    mpd_profile *source = profile_from_notation("a x cold 500; a w notcold 900");
    mpd_thresholds nothing_is_cold = MPD_THRESHOLDS_INIT;
    nothing_is_cold.cold_lifetime = 1000;
    mpd_write_options writing = MPD_WRITE_OPTIONS_INIT;
    writing.thresholds = &nothing_is_cold;
    bytes file;
    FILE *stream = open_memstream(&file.data, &file.size);
    ck_assert_int_eq(mpd_profile_write(source, stream, &writing, NULL, NULL), MPD_OK);
    fclose(stream);
    mpd_profile_free(source);

    match_case subject = {0};
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.min_percent_max_cold_size = 50;
    ck_assert_int_eq(mpd_profile_open_memory(&subject.profile, file.data, file.size, NULL, NULL),
                     MPD_OK);
    ck_assert_int_eq(mpd_match_modules(&subject.match, subject.profile, NULL, 0, &options, NULL),
                     MPD_OK);
    ck_assert_str_eq(allocations_text(subject.match), "a = a x cold; a w notcold");
    free_case(&subject);
    free(file.data);
}
END_TEST

/* Keeps a line without its fixed start and its context id. */
static void collect_line(void *user, const char *line) {
    static const char start[] = "MemProf hinting: Total size for ";
    ck_assert_mem_eq(line, start, strlen(start));
    const char *id = strstr(line, "full allocation context hash ") + 29;
    fprintf(user, "%.*s#%s\n", (int)(id - 29 - line - (ptrdiff_t)strlen(start)),
            line + strlen(start), id + strspn(id, "0123456789"));
}

static void expect_lines(const char *profile, mpd_match_options options, const char *expected) {
    char lines[1024] = "";
    options.report_hinted_sizes = collect_line;
    options.user = fmemopen(lines, sizeof lines, "w");
    match_case subject = run_match(profile, NULL, &options);
    const mpd_match_totals *trial;
    ck_assert_int_eq(mpd_match_try(subject.match, 50, 50, &trial, NULL), MPD_OK);
    fclose(options.user);
    ck_assert_str_eq(lines, expected);
    free_case(&subject);
}

START_TEST(report_lines_tell_each_fate) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    expect_lines("a x cold 7", options, "# and single alloc type cold: 7\n");
    expect_lines(MIXED_PROFILE, options, "pruned non-cold #: 60\npruned non-cold #: 200\n");
    options.callsite_cold_threshold = 5;
    expect_lines("a x cold 1; a y notcold 14", options,
                 "discarded non-cold # for  6.67% cold bytes: 14\n");
    options.matching_cold_threshold = 50;
    expect_lines("a x cold 7; a y notcold 3", options,
                 "# and dominant alloc type cold: 7\nignored non-cold #: 3\n");
}
END_TEST

START_TEST(a_trial_gives_the_totals_of_a_new_match) {
    static const uint32_t percents[] = {100, 90, 75};
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.matching_cold_threshold = percents[_i / 3];
    options.callsite_cold_threshold = percents[_i % 3];
    match_case plain = run_match(MIXED_PROFILE, NULL, NULL);
    match_case direct = run_match(MIXED_PROFILE, NULL, &options);
    const mpd_match_totals *trial;
    ck_assert_int_eq(mpd_match_try(plain.match, percents[_i / 3], percents[_i % 3], &trial, NULL),
                     MPD_OK);
    ck_assert_mem_eq(trial, mpd_match_get_totals(direct.match), sizeof *trial);
    ck_assert_str_eq(allocations_text(plain.match), "a = a w z notcold; a w x cold");
    free_case(&plain);
    free_case(&direct);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, contexts_of_one_type_give_a_plain_hint);
    tcase_add_test(tests, hot_needs_the_option_and_every_context);
    tcase_add_test(tests, classification_follows_the_thresholds);
    tcase_add_test(tests, entries_are_trimmed_where_the_type_is_settled);
    tcase_add_test(tests, pruning_keeps_the_first_of_the_deepest_not_cold_entries);
    tcase_add_test(tests, a_context_that_ends_at_a_mixed_node_is_shadowed);
    tcase_add_test(tests, the_matching_threshold_is_met_exactly);
    tcase_add_test(tests, shares_of_huge_sizes_do_not_wrap);
    tcase_add_test(tests, the_callsite_threshold_is_met_exactly);
    tcase_add_test(tests, dropped_entries_still_count_further_up);
    tcase_add_test(tests, one_copy_of_a_context_is_used);
    tcase_add_test(tests, the_cloning_threshold_records_every_size);
    tcase_add_test(tests, only_large_cold_sizes_are_recorded_against_the_whole_profile);
    tcase_add_test(tests, the_largest_cold_size_comes_from_a_stored_summary);
    tcase_add_test(tests, report_lines_tell_each_fate);
    tcase_add_loop_test(tests, a_trial_gives_the_totals_of_a_new_match, 0, 9);
}
