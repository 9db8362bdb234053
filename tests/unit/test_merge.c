/* The rules of spec/data-model.md, as seeded properties and as single cases. */
#include "base/sort.h"
#include "tests/support/support.h"

enum {
    INPUTS = 7,
    SEEDS = 40
};

static mpd_input input_of(bytes content, uint64_t weight) {
    return (mpd_input){.data = content.data, .data_size = content.size, .weight = weight};
}

static bytes merge_to(mpd_format format, const mpd_input *inputs, size_t count, uint32_t threads) {
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.threads = threads;
    mpd_profile *profile = NULL;
    ASSERT_OK(mpd_merge(&profile, inputs, count, &options, &err));
    bytes out = write_profile(profile, format);
    mpd_profile_free(profile);
    return out;
}

/* Frees `actual`. */
static void assert_same(bytes actual, bytes expected) {
    ck_assert_uint_eq(actual.size, expected.size);
    ck_assert(memcmp(actual.data, expected.data, actual.size) == 0);
    free(actual.data);
}

static void make_inputs(mpd_input *inputs, uint64_t seed) {
    for (size_t i = 0; i < INPUTS; i++)
        inputs[i] = input_of(random_yaml(seed * 100 + i, 5 + (int)(seed % 30)), 1);
}

static void free_inputs(mpd_input *inputs, size_t count) {
    for (size_t i = 0; i < count; i++)
        free((void *)inputs[i].data);
}

static void shuffle(mpd_input *inputs, size_t count, uint64_t *state) {
    for (size_t i = count; i > 1; i--) {
        size_t other = random_below(state, i);
        mpd_input kept = inputs[i - 1];
        inputs[i - 1] = inputs[other];
        inputs[other] = kept;
    }
}

START_TEST(order_and_threads_do_not_matter) {
    uint64_t state = _i;
    mpd_input inputs[INPUTS];
    make_inputs(inputs, state);
    for (mpd_format format = MPD_FORMAT_MPD; format <= MPD_FORMAT_YAML; format++) {
        bytes expected = merge_to(format, inputs, INPUTS, 1);
        for (uint32_t threads = 1; threads <= 5; threads += 2) {
            shuffle(inputs, INPUTS, &state);
            assert_same(merge_to(format, inputs, INPUTS, threads), expected);
        }
        free(expected.data);
    }
    free_inputs(inputs, INPUTS);
}
END_TEST

START_TEST(grouping_does_not_matter) {
    uint64_t state = _i;
    mpd_input inputs[INPUTS];
    make_inputs(inputs, state);
    bytes expected = merge_to(MPD_FORMAT_MPD, inputs, INPUTS, 1);
    for (size_t count = INPUTS; count > 1;) {
        shuffle(inputs, count, &state);
        size_t first = random_below(&state, count);
        bytes partial = merge_to(MPD_FORMAT_MPD, inputs + first, count - first, 2);
        free_inputs(inputs + first, count - first);
        inputs[first] = input_of(partial, 1);
        count = first + 1;
    }
    assert_same((bytes){(char *)inputs[0].data, inputs[0].data_size}, expected);

    mpd_profile *profile = NULL;
    ASSERT_OK(mpd_profile_open_memory(&profile, expected.data, expected.size, NULL, &err));
    ASSERT_OK(mpd_profile_verify(profile, &err));
    mpd_profile_free(profile);
    free(expected.data);
}
END_TEST

START_TEST(a_weight_is_that_many_copies) {
    mpd_input weighted[INPUTS];
    mpd_input copies[INPUTS * 4];
    size_t count = 0;
    uint64_t state = _i;
    make_inputs(weighted, state);
    for (size_t i = 0; i < INPUTS; i++) {
        uint64_t weight = 1 + random_below(&state, 4);
        for (uint64_t copy = 0; copy < weight; copy++)
            copies[count++] = weighted[i];
        weighted[i].weight = weight;
    }
    bytes expected = merge_to(MPD_FORMAT_MPD, copies, count, 2);
    assert_same(merge_to(MPD_FORMAT_MPD, weighted, INPUTS, 2), expected);
    free(expected.data);
    free_inputs(weighted, INPUTS);
}
END_TEST

typedef struct listing {
    const mpd_profile *profile;
    FILE *text;
} listing;

static void list_frames(FILE *text, const mpd_frame *frames, size_t count) {
    for (size_t i = 0; i < count; i++)
        fprintf(text, " %lx+%u:%u:%d", frames[i].function, frames[i].line_offset, frames[i].column,
                frames[i].is_inline);
    fputc('\n', text);
}

static bool list_record(void *user, const mpd_function *function) {
    const listing *self = user;
    mpd_record *record = NULL;
    if (mpd_profile_lookup(self->profile, function->guid, &record, NULL) == MPD_E_NOT_FOUND)
        return true;
    fprintf(self->text, "record %lx\n", function->guid);
    const mpd_context *context;
    for (size_t i = 0; (context = mpd_record_context(record, i)); i++) {
        const uint64_t *values = context->counters;
        fprintf(self->text, "in %lx: %lu bytes", function->guid, values[MPD_TOTAL_SIZE]);
        if (values[MPD_ALLOC_COUNT] < INT32_MAX) /* a wider one is scaled, as tested below */
            fprintf(self->text, " %lu %lu %lu", values[MPD_ALLOC_COUNT], values[MPD_TOTAL_LIFETIME],
                    values[MPD_TOTAL_LIFETIME_ACCESS_DENSITY]);
        list_frames(self->text, context->frames, context->frame_count);
    }
    const mpd_call_site *site;
    for (size_t i = 0; (site = mpd_record_call_site(record, i)); i++) {
        fprintf(self->text, "in %lx: ", function->guid);
        for (size_t j = 0; j < site->callee_count; j++)
            fprintf(self->text, "calls %lx", site->callees[j]);
        list_frames(self->text, site->frames, site->frame_count);
    }
    mpd_record_free(record);
    return true;
}

static bool list_access(void *user, const mpd_access_fact *fact) {
    fprintf(user, "%d %s %lx %s %lu\n", fact->kind, fact->symbol ? fact->symbol : "", fact->hash,
            fact->file ? fact->file : "", fact->number);
    return true;
}

/* Which copy of a stack comes first in a record can depend on counters that a format lacks. */
static bytes with_sorted_lines(bytes text) {
    const char **lines = calloc(text.size, sizeof *lines);
    size_t count = 0;
    for (char *rest = text.data; rest;)
        lines[count++] = strsep(&rest, "\n");
    qsort(lines, count, sizeof *lines, mpd_compare_text);
    bytes out = {0};
    FILE *sorted = open_memstream(&out.data, &out.size);
    for (size_t i = 0; i < count; i++)
        fprintf(sorted, "%s\n", lines[i]);
    fclose(sorted);
    free(lines);
    free(text.data);
    return out;
}

/* All that LLVM's format holds, as text that none of the library's writers made. */
static bytes list_merge(const mpd_input *inputs, size_t count) {
    bytes out = {0};
    mpd_profile *profile = NULL;
    ASSERT_OK(mpd_merge(&profile, inputs, count, NULL, &err));
    listing self = {profile, open_memstream(&out.data, &out.size)};
    ASSERT_OK(mpd_profile_each_function(profile, list_record, &self, &err));
    ASSERT_OK(mpd_profile_each_access(profile, list_access, self.text, &err));
    fclose(self.text);
    mpd_profile_free(profile);
    return with_sorted_lines(out);
}

START_TEST(every_format_gives_back_what_went_in) {
    mpd_input inputs[INPUTS];
    make_inputs(inputs, _i);
    bytes expected = list_merge(inputs, INPUTS);
    ASSERT_CONTAINS(expected.data, "record");
    for (mpd_format format = MPD_FORMAT_MPD; format <= MPD_FORMAT_YAML; format++) {
        bytes written = merge_to(format, inputs, INPUTS, 1);
        mpd_input again = input_of(written, 1);
        assert_same(list_merge(&again, 1), expected);
        if (format != MPD_FORMAT_LLVM) /* which cannot say that a counter is absent */
            assert_same(merge_to(format, &again, 1, 1), written);
        free(written.data);
    }
    free(expected.data);
    free_inputs(inputs, INPUTS);
}
END_TEST

#define WITH_BLOCK(block)                                                                          \
    "HeapProfileRecords: [{GUID: f, AllocSites: [{MemInfoBlock: {" block "}, Callstack: "          \
    "[{Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false}]}]}]\n"

static void copy_only_context(const mpd_profile *profile, uint64_t *counters, uint64_t *present) {
    mpd_record *record = NULL;
    ASSERT_OK(mpd_profile_lookup(profile, mpd_guid("f"), &record, &err));
    ck_assert_uint_eq(mpd_record_context_count(record), 1);
    const mpd_context *context = mpd_record_context(record, 0);
    memcpy(counters, context->counters, sizeof(uint64_t) * (MPD_ACCESS_HISTOGRAM_SIZE + 1));
    *present = context->present;
    mpd_record_free(record);
}

START_TEST(absent_is_not_zero_and_sums_saturate) {
    mpd_profile *profile = open_text(WITH_BLOCK(
        "TotalSize: 18446744073709551610, MinSize: 7, AllocTimestamp: 9, "
        "AllocCpuId: 1") "---\n" WITH_BLOCK("TotalSize: 10, AllocTimestamp: 4, AllocCpuId: 3"));
    uint64_t counters[32];
    uint64_t present = 0;
    copy_only_context(profile, counters, &present);
    ck_assert_uint_eq(counters[MPD_TOTAL_SIZE], UINT64_MAX);
    ck_assert_uint_eq(counters[MPD_MIN_SIZE], 7);
    ck_assert_uint_eq(counters[MPD_ALLOC_TIMESTAMP], 4);
    ck_assert_uint_eq(counters[MPD_ALLOC_CPU_ID], 3);
    ck_assert_int_eq(__builtin_popcountll(present), 4);
    mpd_profile_free(profile);
}
END_TEST

/* Totals within a few parts in 2^24 of both thresholds, where rounding decides the class. */
START_TEST(a_wide_count_keeps_its_class_in_llvms_format) {
    uint64_t state = _i;
    int cold = 0;
    for (int round = 0; round < 200; round++) {
        uint64_t count =
            (UINT64_C(1) << 32) - 2 + random_below(&state, round % 2 ? 1000 : UINT64_C(1) << 39);
        uint64_t lifetime = count * 200000 - count / 32 + random_below(&state, count / 16);
        uint64_t density = count * 5 - (count >> 20) + random_below(&state, count >> 19);
        char text[400];
        snprintf(text, sizeof text,
                 WITH_BLOCK("AllocCount: %lu, TotalSize: 123456789012, TotalLifetime: %lu, "
                            "TotalLifetimeAccessDensity: %lu"),
                 count, lifetime, density);
        mpd_profile *profiles[2] = {open_text(text), NULL};
        bytes narrow = write_profile(profiles[0], MPD_FORMAT_LLVM);
        ASSERT_OK(mpd_profile_open_memory(&profiles[1], narrow.data, narrow.size, NULL, &err));
        mpd_class classes[2];
        for (int i = 0; i < 2; i++) {
            uint64_t counters[32];
            mpd_context context = {.counters = counters};
            copy_only_context(profiles[i], counters, &context.present);
            ck_assert_uint_eq(counters[MPD_TOTAL_SIZE], 123456789012);
            classes[i] = mpd_classify(&context, NULL);
            mpd_profile_free(profiles[i]);
        }
        ck_assert_int_eq(classes[0], classes[1]);
        cold += classes[0] == MPD_COLD;
        free(narrow.data);
    }
    ck_assert(cold > 10 && cold < 190);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, order_and_threads_do_not_matter, 0, SEEDS);
    tcase_add_loop_test(tests, grouping_does_not_matter, 0, SEEDS);
    tcase_add_loop_test(tests, a_weight_is_that_many_copies, 0, SEEDS);
    tcase_add_loop_test(tests, every_format_gives_back_what_went_in, 0, SEEDS);
    tcase_add_test(tests, absent_is_not_zero_and_sums_saturate);
    tcase_add_loop_test(tests, a_wide_count_keeps_its_class_in_llvms_format, 0, 2);
}
