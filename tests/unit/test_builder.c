/* <mpdata/builder.h>, against the YAML reader and against merging. */
#include "tests/support/support.h"

static void assert_same_file(const mpd_profile *actual, const mpd_profile *expected) {
    bytes got = write_profile(actual, MPD_FORMAT_MPD);
    bytes wanted = write_profile(expected, MPD_FORMAT_MPD);
    ck_assert_uint_eq(got.size, wanted.size);
    ck_assert(memcmp(got.data, wanted.data, got.size) == 0);
    free(got.data);
    free(wanted.data);
}

static mpd_profile *finish(mpd_builder *builder) {
    mpd_profile *profile = NULL;
    ASSERT_OK(mpd_builder_finish(builder, &profile, &err));
    mpd_builder_free(builder);
    return profile;
}

START_TEST(it_builds_what_the_yaml_reader_builds) {
    mpd_profile *expected = open_text(
        "HeapProfileRecords:\n"
        "- {GUID: leaf, AllocSites: [{MemInfoBlock: {AllocCount: 4, TotalSize: 64}, Callstack: [\n"
        "    {Function: leaf, LineOffset: 1, Column: 2, IsInlineFrame: false},\n"
        "    {Function: root, LineOffset: 3, Column: 4, IsInlineFrame: false}]}]}\n"
        "- {GUID: root, CallSites: [{CalleeGuids: [5, 7], Frames: [\n"
        "    {Function: root, LineOffset: 3, Column: 4, IsInlineFrame: false}]}]}\n");
    const mpd_frame frames[] = {{mpd_guid("leaf"), 1, 2, false}, {mpd_guid("root"), 3, 4, false}};
    const uint64_t counters[MPD_TOTAL_SIZE + 1] = {[MPD_ALLOC_COUNT] = 2, [MPD_TOTAL_SIZE] = 32};
    mpd_context half = {frames, 2, counters, 1 << MPD_ALLOC_COUNT | 1 << MPD_TOTAL_SIZE, NULL, 0};
    mpd_call_site site = {frames + 1, 1, (const uint64_t[]){7, 5, 7}, 3};

    mpd_builder *builder = NULL;
    ASSERT_OK(mpd_builder_new(&builder, &err));
    ASSERT_OK(mpd_builder_add_context(builder, &half, &err));
    ASSERT_OK(mpd_builder_add_call_site(builder, mpd_guid("root"), &site, &err));
    ASSERT_OK(mpd_builder_add_context(builder, &half, &err));
    for (size_t i = 0; i < 2; i++) {
        mpd_function function = {frames[i].function, i ? "root" : "leaf", NULL, 0};
        ASSERT_OK(mpd_builder_add_function(builder, &function, &err));
    }
    mpd_profile *built = finish(builder);
    assert_same_file(built, expected);
    mpd_profile_free(built);
    mpd_profile_free(expected);
}
END_TEST

START_TEST(it_keeps_histograms_and_build_ids) {
    const mpd_frame frame = {9, 1, 2, false};
    mpd_builder *builder = NULL;
    ASSERT_OK(mpd_builder_new(&builder, &err));
    for (size_t size = 2; size <= 3; size++) {
        mpd_context context = {&frame, 1, NULL, 0, (const uint64_t[]){1, 0, 5}, size};
        ASSERT_OK(mpd_builder_add_context(builder, &context, &err));
        ASSERT_OK(mpd_builder_add_build_id(builder, size == 2 ? "AB01" : "ab01", &err));
    }
    mpd_profile *profile = finish(builder);
    const mpd_inventory *inventory = NULL;
    ASSERT_OK(mpd_profile_inventory(profile, &inventory, &err));
    ck_assert_uint_eq(inventory->build_id_count, 1);
    ck_assert_str_eq(inventory->build_ids[0], "ab01");
    mpd_record *record = NULL;
    ASSERT_OK(mpd_profile_lookup(profile, 9, &record, &err));
    const mpd_context *context = mpd_record_context(record, 0);
    ck_assert_uint_eq(context->histogram_size, 3);
    const uint64_t expected[] = {2, 0, 5};
    ck_assert_int_eq(memcmp(context->histogram, expected, sizeof expected), 0);
    mpd_record_free(record);
    mpd_profile_free(profile);
}
END_TEST

START_TEST(adding_open_profiles_is_merging_them) {
    mpd_input inputs[3];
    mpd_builder *builder = NULL;
    ASSERT_OK(mpd_builder_new(&builder, &err));
    for (size_t i = 0; i < 3; i++) {
        bytes text = random_yaml(_i * 10 + i, 20);
        mpd_profile *loaded = open_text(text.data);
        bytes file = write_profile(loaded, MPD_FORMAT_MPD);
        inputs[i] = (mpd_input){.data = file.data, .data_size = file.size, .weight = i + 1};
        mpd_profile *mapped = NULL;
        ASSERT_OK(mpd_profile_open_memory(&mapped, file.data, file.size, NULL, &err));
        ASSERT_OK(mpd_builder_add_profile(builder, i ? mapped : loaded, i + 1, NULL, &err));
        mpd_profile_free(mapped);
        mpd_profile_free(loaded);
        free(text.data);
    }
    mpd_profile *merged = NULL;
    ASSERT_OK(mpd_merge(&merged, inputs, 3, NULL, &err));
    mpd_profile *built = finish(builder);
    assert_same_file(built, merged);
    mpd_profile_free(built);
    mpd_profile_free(merged);
    for (size_t i = 0; i < 3; i++)
        free((void *)inputs[i].data);
}
END_TEST

START_TEST(a_bad_argument_changes_nothing) {
    const mpd_frame frame = {9, 1, 2, false};
    const mpd_context bad[] = {{&frame, 0, NULL, 0, NULL, 0},
                               {&frame, 1, NULL, 1, NULL, 0},
                               {&frame, 1, NULL, 0, NULL, 1},
                               {&frame, 1, (const uint64_t[64]){0}, UINT64_C(1) << 40, NULL, 0}};
    mpd_builder *builder = NULL;
    ASSERT_OK(mpd_builder_new(&builder, &err));
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ck_assert_int_eq(mpd_builder_add_context(builder, &bad[i], NULL), MPD_E_MISUSE);
    ck_assert_int_eq(mpd_builder_add_build_id(builder, "abc", NULL), MPD_E_MISUSE);
    ck_assert_int_eq(mpd_builder_add_build_id(builder, "xy", NULL), MPD_E_MISUSE);
    ck_assert_int_eq(mpd_builder_add_profile(builder, NULL, 1, NULL, NULL), MPD_E_MISUSE);
    mpd_profile *built = finish(builder);
    mpd_profile *empty = open_text("HeapProfileRecords: []");
    assert_same_file(built, empty);
    mpd_profile_free(built);
    mpd_profile_free(empty);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_builds_what_the_yaml_reader_builds);
    tcase_add_test(tests, it_keeps_histograms_and_build_ids);
    tcase_add_loop_test(tests, adding_open_profiles_is_merging_them, 0, 10);
    tcase_add_test(tests, a_bad_argument_changes_nothing);
}
