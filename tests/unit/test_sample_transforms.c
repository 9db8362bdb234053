/* Transforming and comparing sample profiles through the library's interface. */
#include "tests/support/support.h"

static mpd_sample_profile *open_samples(const char *text) {
    mpd_sample_profile *profile;
    ASSERT_OK(mpd_sample_merge(&profile, &(mpd_input){NULL, text, strlen(text), 1}, 1, NULL, &err));
    return profile;
}

START_TEST(a_result_outlives_its_source) {
    mpd_sample_profile *contexts = open_samples("[a]:10:1\n 1: 10 f:4\n[a:1 @ f]:9:4\n 1: 9\n");
    mpd_sample_profile *nested, *flat, *trimmed;
    ASSERT_OK(mpd_sample_nest(&nested, contexts, false, NULL, &err));
    ASSERT_OK(mpd_sample_trim(&trimmed, contexts, NULL, &err));
    mpd_sample_free(contexts);
    ck_assert_uint_eq(trimmed->function_count, 2);
    ck_assert_uint_eq(nested->functions[0]->total, 10 + 9 - 4);
    ck_assert_str_eq(nested->functions[0]->inlinees->name->text, "f");
    ck_assert_uint_eq(mpd_sample_entry_count(nested, nested->functions[0]), 9);

    ck_assert_int_eq(mpd_sample_nest(&flat, nested, false, NULL, NULL), MPD_E_MISUSE);
    ck_assert_ptr_null(flat);
    ASSERT_OK(mpd_sample_flatten(&flat, nested, NULL, &err));
    mpd_sample_free(nested);
    ck_assert_str_eq(flat->functions[0]->lines[0].targets[0].name->text, "f");
    mpd_sample_free(flat);
    mpd_sample_free(trimmed);
}

START_TEST(a_threshold_is_that_of_the_next_cutoff) {
    mpd_sample_profile *profile = open_samples("f:1000:1\n 1: 900\n 2: 95\n 3: 5\n");
    uint64_t count;
    ASSERT_OK(mpd_sample_threshold(profile, 900000, &count, &err));
    ck_assert_uint_eq(count, 900);
    ASSERT_OK(mpd_sample_threshold(profile, 900001, &count, &err));
    ck_assert_uint_eq(count, 95);
    ck_assert_int_eq(mpd_sample_threshold(profile, 1000000, &count, NULL), MPD_E_UNSUPPORTED);
    mpd_sample_free(profile);
}

START_TEST(a_comparison_pairs_every_function) {
    mpd_sample_profile *base = open_samples("f:1:1\n 1: 30\n 2: 30\nold:1:1\n 1: 20\n");
    mpd_sample_profile *test = open_samples("f:1:1\n 1: 60\n 3: 60\nnew:1:1\n 1: 40\n");
    mpd_sample_overlap *overlap;
    ASSERT_OK(mpd_sample_compare(&overlap, base, test, &err));
    ck_assert_uint_eq(overlap->pair_count, 3);
    ck_assert_double_eq(overlap->pairs[0].likeness.similarity, 0.5);
    ck_assert(overlap->pairs[1].base && !overlap->pairs[1].test);
    ck_assert(!overlap->pairs[2].base && overlap->pairs[2].test);
    ck_assert_double_eq(overlap->likeness.similarity, 0.5 * 0.75);
    ck_assert_uint_eq(overlap->likeness.smaller, 30);
    ck_assert_uint_eq(overlap->likeness.larger, 60 + 30 + 60 + 20 + 40);
    mpd_sample_overlap_free(overlap);
    mpd_sample_free(base);
    mpd_sample_free(test);
}

START_TEST(a_supplement_makes_a_profile_of_its_own) {
    static const char counters[] = ":ir\nbusy\n7\n1\n900\nidle\n7\n1\n0\nmissed\n7\n1\n0\n";
    mpd_input input = {NULL, counters, strlen(counters), 1};
    mpd_sample_profile *samples = open_samples("missed:9:1\n 1: 9\n");
    mpd_read_options reading = MPD_READ_OPTIONS_INIT;
    reading.pgo_options = MPD_PGO_SPARSE;
    mpd_sample_supplement_options options = MPD_SAMPLE_SUPPLEMENT_OPTIONS_INIT;
    options.min_counters = 1;
    mpd_profile *profile, *none;
    ASSERT_OK(mpd_sample_supplement(&profile, &input, 1, &reading, samples, &options, &err));
    reading.pgo_options = MPD_PGO_AS_LISTED;
    ck_assert(mpd_sample_supplement(&none, &input, 1, &reading, samples, NULL, NULL) ==
              MPD_E_MISUSE);
    ck_assert(mpd_sample_supplement(&none, NULL, 0, NULL, samples, NULL, NULL) != MPD_OK && !none);
    mpd_sample_free(samples);

    const mpd_pgo *pgo = mpd_profile_pgo(profile);
    ck_assert_uint_eq(pgo->record_count, 2);
    ck_assert_str_eq(pgo->records[1]->name, "missed");
    ck_assert_uint_eq(pgo->records[1]->counts[0], MPD_PGO_PSEUDO_HOT);
    mpd_profile_free(profile);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_supplement_makes_a_profile_of_its_own);
    tcase_add_test(tests, a_result_outlives_its_source);
    tcase_add_test(tests, a_threshold_is_that_of_the_next_cutoff);
    tcase_add_test(tests, a_comparison_pairs_every_function);
}
