/* Matching a module's calls: keys, columns, salvage, and the causes of lost bytes. */
#include "tests/support/match_support.h"
#include "tests/support/support.h"

#include "base/arithmetic.h"

START_TEST(line_offsets_count_modulo_65536) {
    match_case subject = run_match("a cold 1", "a: new @ a+65537", NULL);
    const mpd_allocation *allocation = mpd_match_get_allocation(subject.match, 0);
    ck_assert_uint_eq(allocation->location[0], id_of("a"));
    ck_assert_int_eq(allocation->decision->hint, MPD_HINT_COLD);
    free_case(&subject);
}
END_TEST

START_TEST(an_inlined_allocation_matches_contexts_with_its_whole_stack) {
    const char *profile = "a* w x cold 1; a* m x notcold 1; a cold 1";
    expect_match(profile, "m: new @ a m; w: new @ a w, new @ a w+2", NULL,
                 "a m = notcold | a w = none | a w = cold");
}
END_TEST

START_TEST(only_the_holders_record_is_consulted) {
    expect_match("a w cold 1", "w: new @ a w", NULL, "a w = none");
}
END_TEST

START_TEST(innermost_frames_that_the_profile_lacks_are_skipped) {
    expect_match("w x cold 1", "w: new @ b a w", NULL, "b a w = cold");
}
END_TEST

START_TEST(columns_are_ignored_only_if_the_record_has_none) {
    expect_match("a:0 cold 1", "a: new @ a:7", NULL, "a = cold");
    expect_match("a:0 cold 1; b a+2:3 cold 1", "a: new @ a:7", NULL, "a = none");
    expect_match("a:0 cold 1; b:3 cold 1", "a: new @ a:7; b: new @ b:3", NULL,
                 "a = cold | b = cold");
}
END_TEST

static mpd_decision *decide(mpd_matcher *matcher, const char *callee, uint64_t flags,
                            const char *function) {
    mpd_debug_frame frame = {.function = function, .line_offset = 1, .column = 1};
    mpd_module_call call = {sizeof call, callee, &frame, 1, flags};
    mpd_decision *decision;
    ck_assert_int_eq(mpd_matcher_decide(matcher, function, &call, &decision, NULL), MPD_OK);
    return decision;
}

static const struct {
    const char *callee;
    uint64_t flags;
    bool hot_cold_new, is_hinted;
} callees[] = {
    {"_Znam", 0, false, true},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", 0, false, true},
    {"__size_returning_new_aligned", 0, false, true},
    {"malloc", 0, true, false},
    {"_Znwj", 0, true, false},
    {"_ZnwmPv", 0, true, false},
    {NULL, 0, true, false},
    {"_Znwm12__hot_cold_t", 0, false, false},
    {"_Znwm12__hot_cold_t", 0, true, true},
    {"__size_returning_new_hot_cold", 0, true, true},
    {"__rust_alloc", MPD_CALL_ALLOCATION, false, true},
    {"_Znwm", MPD_CALL_NO_ALLOCATION, false, false},
};

START_TEST(only_allocations_are_hinted) {
    mpd_profile *profile = profile_from_notation("a cold 1");
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.match_hot_cold_new = callees[_i].hot_cold_new;
    mpd_matcher *matcher;
    ck_assert_int_eq(mpd_matcher_new(&matcher, profile, &options, NULL), MPD_OK);
    mpd_decision *decision = decide(matcher, callees[_i].callee, callees[_i].flags, "a");
    ck_assert_int_eq(decision->hint, callees[_i].is_hinted ? MPD_HINT_COLD : MPD_HINT_NONE);
    mpd_decision_free(decision);
    mpd_matcher_free(matcher);
    mpd_profile_free(profile);
}
END_TEST

START_TEST(calls_on_the_way_are_tagged_and_decisions_outlive_the_profile) {
    mpd_profile *profile = profile_from_notation(MIXED_PROFILE);
    mpd_matcher *matcher;
    ck_assert_int_eq(mpd_matcher_new(&matcher, profile, NULL, NULL), MPD_OK);
    mpd_decision *allocation = decide(matcher, "_Znwm", 0, "a");
    mpd_decision *call = decide(matcher, "a", 0, "w");
    mpd_decision *unknown = decide(matcher, "_Znwm", 0, "q");
    mpd_matcher_free(matcher);
    mpd_profile_free(profile);
    ck_assert_str_eq(decision_text(allocation), "a w z notcold; a w x cold");
    ck_assert_uint_eq(call->tag_size, 1);
    ck_assert_uint_eq(call->tag[0], id_of("w"));
    ck_assert_uint_eq(unknown->tag_size, 0);
    ck_assert_int_eq(unknown->reason, MPD_REASON_NO_RECORD);
    mpd_decision_free(allocation);
    mpd_decision_free(call);
    mpd_decision_free(unknown);
}
END_TEST

START_TEST(each_lost_byte_has_one_cause) {
    match_case subject = run_match("a cold 1; b+4 cold 20; c cold 300; m cold 4000",
                                   "a: new @ a; b: new @ b+6; c: malloc @ c", NULL);
    const mpd_match_totals *totals = mpd_match_get_totals(subject.match);
    ck_assert_uint_eq(totals->cold_bytes_hinted, 1);
    ck_assert_uint_eq(totals->cold_bytes_lost[MPD_LOSS_STALE], 20);
    ck_assert_uint_eq(totals->cold_bytes_lost[MPD_LOSS_NOT_NEW], 300);
    ck_assert_uint_eq(totals->cold_bytes_lost[MPD_LOSS_ABSENT], 4000);
    ck_assert_uint_eq(totals->matched_cold_bytes, 301);
    const mpd_loss *stale = mpd_match_get_loss(subject.match, 2);
    ck_assert_int_eq(stale->cause, MPD_LOSS_STALE);
    ck_assert_str_eq(stale->frame.function, "b");
    ck_assert_uint_eq(stale->frame.line_offset, 4);
    ck_assert_ptr_null(mpd_match_get_loss(subject.match, 3));
    free_case(&subject);
}
END_TEST

START_TEST(a_fresh_profiles_losses_are_not_called_stale) {
    match_case subject =
        run_match("a w cold 1; b+4294967290:0 cold 20", "w: new @ a w; b: new @ b", NULL);
    const mpd_match_totals *totals = mpd_match_get_totals(subject.match);
    ck_assert_uint_eq(totals->cold_bytes_lost[MPD_LOSS_INLINED], 1);
    ck_assert_uint_eq(totals->cold_bytes_lost[MPD_LOSS_NO_LINE], 20);
    ck_assert_uint_eq(totals->matched_cold_bytes, 21);
    free_case(&subject);
}
END_TEST

START_TEST(a_stale_caller_counts_only_where_the_hint_depends_on_it) {
    const char *module = "a: new @ a; w: a @ w; x: w @ x+2";
    match_case subject = run_match(MIXED_PROFILE, module, NULL);
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->cold_bytes_lost[MPD_LOSS_STALE], 900);
    ck_assert_str_eq(mpd_match_get_loss(subject.match, 0)->frame.function, "x");
    free_case(&subject);
    subject = run_match("a w x cold 900; a m notcold 1", module, NULL);
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->cold_bytes_hinted, 900);
    free_case(&subject);
}
END_TEST

START_TEST(a_context_counts_once_under_the_call_that_fits_it_best) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.matching_cold_threshold = 50;
    match_case subject =
        run_match("a* w cold 90; a* m notcold 10", "a: new @ a; m: new @ a m", &options);
    ck_assert_str_eq(allocations_text(subject.match), "a = cold | a m = notcold");
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->cold_bytes_hinted, 90);
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->not_cold_bytes_hinted_cold, 0);
    free_case(&subject);
}
END_TEST

START_TEST(salvage_moves_allocations_and_their_callers) {
    const char *profile = "a+5 w+7 cold 1; a+5 m notcold 1";
    const char *module = "a: puts @ a+0, new @ a; w: a @ w; m: a @ m";
    expect_match(profile, module, NULL, "a = none");
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.salvage_stale_profile = true;
    match_case subject = run_match(profile, module, &options);
    ck_assert_str_eq(allocations_text(subject.match), "a = a w cold; a m notcold");
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->locations_moved, 2);
    ck_assert_uint_eq(mpd_match_get_totals(subject.match)->cold_bytes_hinted, 1);
    free_case(&subject);
}
END_TEST

START_TEST(a_matchers_salvage_can_be_undone) {
    mpd_profile *profile = profile_from_notation("a+5 cold 1");
    mpd_module *module = module_from_notation("a: new @ a");
    mpd_matcher *matcher;
    ck_assert_int_eq(mpd_matcher_new(&matcher, profile, NULL, NULL), MPD_OK);
    const mpd_module *steps[] = {NULL, module, module, NULL};
    for (size_t i = 0; i < MPD_COUNT_OF(steps); i++) {
        ck_assert_int_eq(mpd_matcher_salvage(matcher, steps[i], NULL), MPD_OK);
        mpd_decision *decision = decide(matcher, "_Znwm", 0, "a");
        ck_assert_int_eq(decision->hint, steps[i] ? MPD_HINT_COLD : MPD_HINT_NONE);
        mpd_decision_free(decision);
    }
    mpd_matcher_free(matcher);
    mpd_module_free(module);
    mpd_profile_free(profile);
}
END_TEST

START_TEST(a_list_may_give_its_keys_in_any_order) {
    static const char list[] = "Functions: [{Calls: [{Frames: [{Column: 1, LineOffset: 1, "
                               "Function: a}], Callee: _Znwm}], Name: a}]";
    match_case subject = {.profile = profile_from_notation("a cold 1")};
    ck_assert_int_eq(mpd_module_open_memory(&subject.module, list, strlen(list), NULL), MPD_OK);
    const mpd_module *modules[] = {subject.module};
    ck_assert_int_eq(mpd_match_modules(&subject.match, subject.profile, modules, 1, NULL, NULL),
                     MPD_OK);
    ck_assert_str_eq(allocations_text(subject.match), "a = cold");
    free_case(&subject);
}
END_TEST

static const char *const bad_lists[][2] = {
    {"", "without any data"},
    {"Functions: [{Calls: []}]", "lacks 'Name'"},
    {"Functions: [{Name: a}, {Name: a}]", "column 31: 'a' is defined twice"},
    {"Functions: [{Name: a, Calls: [{Calle: b}]}]", "did you mean 'Callee'"},
    {"Functions: [{Name: a, Calls: [{Frames: [{Function: a}]}]}]", "lacks 'LineOffset'"},
};

START_TEST(a_bad_list_is_refused_with_its_position) {
    mpd_module *module;
    mpd_error err;
    const char *list = bad_lists[_i][0];
    ck_assert_int_eq(mpd_module_open_memory(&module, list, strlen(list), &err), MPD_E_CORRUPT);
    ck_assert_ptr_null(module);
    ASSERT_CONTAINS(err.message, bad_lists[_i][1]);
}
END_TEST

START_TEST(building_a_module_wrongly_is_refused) {
    mpd_module *module;
    mpd_module_call call = MPD_MODULE_CALL_INIT;
    ck_assert_int_eq(mpd_module_new(&module, NULL), MPD_OK);
    ck_assert_int_eq(mpd_module_add_call(module, &call, NULL), MPD_E_MISUSE);
    ck_assert_int_eq(mpd_module_add_function(module, "a", 1 << 20, NULL), MPD_E_UNSUPPORTED);
    ck_assert_int_eq(mpd_module_add_function(module, "a", 0, NULL), MPD_OK);
    ck_assert_int_eq(mpd_module_add_function(module, "a", 0, NULL), MPD_E_MISUSE);
    call.frames = &(mpd_debug_frame){0};
    call.frame_count = 1;
    ck_assert_int_eq(mpd_module_add_call(module, &call, NULL), MPD_E_MISUSE);
    mpd_module_free(module);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, line_offsets_count_modulo_65536);
    tcase_add_test(tests, an_inlined_allocation_matches_contexts_with_its_whole_stack);
    tcase_add_test(tests, only_the_holders_record_is_consulted);
    tcase_add_test(tests, innermost_frames_that_the_profile_lacks_are_skipped);
    tcase_add_test(tests, columns_are_ignored_only_if_the_record_has_none);
    tcase_add_loop_test(tests, only_allocations_are_hinted, 0, MPD_COUNT_OF(callees));
    tcase_add_test(tests, calls_on_the_way_are_tagged_and_decisions_outlive_the_profile);
    tcase_add_test(tests, each_lost_byte_has_one_cause);
    tcase_add_test(tests, a_fresh_profiles_losses_are_not_called_stale);
    tcase_add_test(tests, a_stale_caller_counts_only_where_the_hint_depends_on_it);
    tcase_add_test(tests, a_context_counts_once_under_the_call_that_fits_it_best);
    tcase_add_test(tests, salvage_moves_allocations_and_their_callers);
    tcase_add_test(tests, a_matchers_salvage_can_be_undone);
    tcase_add_test(tests, a_list_may_give_its_keys_in_any_order);
    tcase_add_loop_test(tests, a_bad_list_is_refused_with_its_position, 0, MPD_COUNT_OF(bad_lists));
    tcase_add_test(tests, building_a_module_wrongly_is_refused);
}
