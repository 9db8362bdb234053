/* The overlap of counters and the order of functions, as a user of the library calls them. */
#include "tests/support/support.h"

static mpd_profile *counters_of(const char *text, uint64_t pgo_options) {
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.keep_pgo_counters = true;
    options.pgo_options = pgo_options;
    mpd_profile *profile = NULL;
    ASSERT_OK(mpd_profile_open_memory(&profile, text, strlen(text), &options, &err));
    return profile;
}

START_TEST(shares_of_the_test_profile_are_told_apart) {
    mpd_profile *base = counters_of(":ir\nf\n1\n2\n6\n1\ng\n1\n1\n1\n", 0);
    mpd_profile *test =
        counters_of(":ir\nh\n1\n1\n1\ng\n2\n1\n3\nf\n1\n2\n2\n2\n", MPD_PGO_AS_LISTED);
    const mpd_pgo *summed = mpd_profile_pgo(base);
    const mpd_pgo *listed = mpd_profile_pgo(test);
    mpd_pgo_overlap overlap;
    ASSERT_OK(mpd_pgo_compare(summed, listed, 0, NULL, NULL, &overlap, &err));
    ck_assert(overlap.matched == 1 && overlap.mismatched == 1 && overlap.only_in_test == 1);
    ck_assert_double_eq(overlap.blocks.overlap, 3.0 / 8);
    ck_assert_double_eq(overlap.blocks.mismatched, 3.0 / 8);
    ck_assert_double_eq(overlap.blocks.only_in_test, 1.0 / 8);
    ck_assert_int_eq(mpd_pgo_compare(listed, summed, 0, NULL, NULL, &overlap, NULL), MPD_E_MISUSE);
    ck_assert_int_eq(mpd_pgo_compare(summed, summed, 4, NULL, NULL, &overlap, NULL), MPD_E_MISUSE);
    mpd_profile_free(base);
    mpd_profile_free(test);
}
END_TEST

START_TEST(an_order_lists_each_function_once_and_has_a_cost) {
    const uint64_t calls[] = {7, 0, 7, UINT64_MAX, 5};
    const mpd_pgo_trace traces[] = {{1, NULL, 0}, {1, calls, 4}, {1, calls + 3, 2}};
    mpd_pgo_order *order = NULL;
    ASSERT_OK(mpd_pgo_order_make(&order, traces, 2, &err));
    ck_assert_uint_eq(order->function_count, 3);
    const uint64_t *functions = order->functions;
    ck_assert(functions[0] == 7 && functions[1] == 0 && functions[2] == UINT64_MAX);
    uint64_t area = 0;
    ASSERT_OK(mpd_pgo_order_cost(order, traces, 3, &area, &err));
    ck_assert_uint_eq(area, 5);
    mpd_pgo_order_free(order);
}
END_TEST

START_TEST(too_many_calls_are_refused_before_any_is_read) {
    const mpd_pgo_trace trace = {1, NULL, UINT32_MAX};
    mpd_pgo_order *order = NULL;
    ck_assert_int_eq(mpd_pgo_order_make(&order, &trace, 1, NULL), MPD_E_LIMIT);
    ck_assert_ptr_null(order);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, shares_of_the_test_profile_are_told_apart);
    tcase_add_test(tests, an_order_lists_each_function_once_and_has_a_cost);
    tcase_add_test(tests, too_many_calls_are_refused_before_any_is_read);
}
