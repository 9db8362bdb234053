/* What inlining does to decisions. */
#include "tests/support/match_support.h"
#include "tests/support/support.h"

static mpd_match_options inlining(void) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.inline_calls = true;
    return options;
}

/* The decision of the allocation whose outermost frame is in this function. */
static const char *copy_in(const match_case *subject, char function) {
    const mpd_allocation *each;
    for (size_t i = 0; (each = mpd_match_get_allocation(subject->match, i)); i++) {
        if (*each->function == function)
            return decision_text(each->decision);
    }
    return "no such copy";
}

START_TEST(each_copy_gets_the_entries_of_its_callers) {
    mpd_match_options options = inlining();
    match_case subject = run_match(
        MIXED_PROFILE, "a!: new @ a; w!: a @ w; x: w @ x; y: w @ y; z: w @ z; m: a @ m", &options);
    ck_assert_str_eq(copy_in(&subject, 'a'), "a w z notcold; a w x cold");
    ck_assert_str_eq(copy_in(&subject, 'w'), "a w z notcold; a w x cold");
    ck_assert_str_eq(copy_in(&subject, 'x'), "cold");
    ck_assert_str_eq(copy_in(&subject, 'z'), "notcold");
    ck_assert_str_eq(copy_in(&subject, 'y'), "none");
    ck_assert_str_eq(copy_in(&subject, 'm'), "none");
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->cold_bytes_hinted, 900);
    free_case(&subject);
}
END_TEST

START_TEST(a_large_cold_size_survives_a_rebuild) {
    mpd_match_options options = inlining();
    options.min_percent_max_cold_size = 80;
    match_case subject = run_match("a w x cold 1000; a w y cold 10; a w z notcold 5; a m cold 20",
                                   "a!: new @ a; w: a @ w", &options);
    ck_assert_str_eq(copy_in(&subject, 'w'), "a w z notcold; a w x cold 1000; a w y cold");
    free_case(&subject);
}
END_TEST

START_TEST(cold_thresholds_do_not_apply_to_a_rebuild) {
    mpd_match_options options = inlining();
    options.matching_cold_threshold = 90;
    options.cloning_cold_threshold = 90;
    match_case subject = run_match("a w x cold 99; a w y notcold 1; a m notcold 50; a b cold 1",
                                   "a!: new @ a; w: a @ w", &options);
    ck_assert_str_eq(copy_in(&subject, 'w'), "a w x cold 99; a w y notcold 1");
    free_case(&subject);
}
END_TEST

START_TEST(a_plain_hint_is_copied_even_to_an_untagged_call) {
    mpd_match_options options = inlining();
    expect_match("a x cold 1", "a!: new @ a; w: a @ w", &options, "a = cold | a w = cold");
}
END_TEST

START_TEST(an_untagged_call_drops_entries_unless_all_are_on_invokes) {
    mpd_match_options options = inlining();
    const char *profile = "a x cold 1; a y notcold 1";
    expect_match(profile, "a!: new @ a; w: a @ w", &options,
                 "a = a x cold; a y notcold | a w = none");
    expect_match(profile, "a!: new! @ a; w: a @ w", &options,
                 "a = a x cold; a y notcold | a w = a x cold; a y notcold");
}
END_TEST

START_TEST(a_copy_that_becomes_an_invoke_loses_its_entries) {
    mpd_match_options options = inlining();
    match_case subject = run_match(MIXED_PROFILE, "a!: new @ a; w: a! @ w", &options);
    ck_assert_str_eq(copy_in(&subject, 'w'), "none");
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->cold_bytes_lost[MPD_LOSS_INLINED], 900);
    free_case(&subject);
}
END_TEST

START_TEST(recursive_functions_are_not_inlined_forever) {
    mpd_match_options options = inlining();
    expect_match("a cold 1", "a!: new @ a, w @ a+2; w!: a @ w", &options, "a = cold | a w = cold");
}
END_TEST

START_TEST(a_compilers_own_decision_can_be_inlined) {
    const uint64_t stacks[][4] = {{1, 2, 9}, {1, 3}, {1, 2, 4, 6}, {1, 2, 4, 5}};
    const mpd_context_size sizes[] = {{77, 700}, {55, 500}};
    const mpd_hint_entry entries[] = {{stacks[0], 3, NULL, 0, MPD_HINT_NOT_COLD},
                                      {stacks[1], 2, NULL, 0, MPD_HINT_COLD},
                                      {stacks[2], 4, &sizes[0], 1, MPD_HINT_COLD},
                                      {stacks[3], 4, &sizes[1], 1, MPD_HINT_COLD}};
    mpd_decision original = {
        sizeof original, MPD_HINT_CONTEXT, MPD_REASON_AMBIGUOUS, stacks[0], 1, entries, 4};
    mpd_decision call = MPD_DECISION_INIT;
    call.tag = (const uint64_t[]){2, 1, 2};
    call.tag_size = 3;
    mpd_decision *copy;
    ck_assert_int_eq(mpd_decision_inline(&copy, &original, &call, NULL, NULL), MPD_OK);
    ck_assert_uint_eq(copy->tag_size, 2);
    ck_assert_uint_eq(copy->entry_count, 2);
    ck_assert_uint_eq(copy->entries[0].stack_size, 3);
    ck_assert_uint_eq(copy->entries[0].size_count, 2);
    ck_assert_uint_eq(copy->entries[0].sizes[0].bytes, 500);
    ck_assert_uint_eq(copy->entries[0].sizes[1].bytes, 700);
    mpd_decision_free(copy);

    const mpd_hint_entry twins[] = {entries[0], entries[0]};
    original.entries = twins;
    original.entry_count = 2;
    ck_assert_int_eq(mpd_decision_inline(&copy, &original, &call, NULL, NULL), MPD_E_MISUSE);
    ck_assert_ptr_null(copy);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_copy_gets_the_entries_of_its_callers);
    tcase_add_test(tests, a_large_cold_size_survives_a_rebuild);
    tcase_add_test(tests, cold_thresholds_do_not_apply_to_a_rebuild);
    tcase_add_test(tests, a_plain_hint_is_copied_even_to_an_untagged_call);
    tcase_add_test(tests, an_untagged_call_drops_entries_unless_all_are_on_invokes);
    tcase_add_test(tests, a_copy_that_becomes_an_invoke_loses_its_entries);
    tcase_add_test(tests, recursive_functions_are_not_inlined_forever);
    tcase_add_test(tests, a_compilers_own_decision_can_be_inlined);
}
