/* Rankings, comparisons and exports, against sums taken the slow way from random profiles. */
#include "tests/support/support.h"

#include <limits.h>

enum {
    FUNCTIONS = 9,
    FOCUSED = 2,
    IGNORED = 9,
    SEEDS = 20
};

/* Functions 1 to 3 are the program's own, 4 to 6 a library's and the rest the runtime's. */
static uint32_t distance_of(uint64_t guid) {
    return (uint32_t)(guid - 1) / 3;
}

static uint32_t mark(void *asked, const mpd_function *function) {
    ck_assert_uint_eq(((unsigned *)asked)[function->guid]++, 0);
    return distance_of(function->guid) | (function->guid == FOCUSED ? MPD_MARK_FOCUSED : 0U) |
           (function->guid == IGNORED ? MPD_MARK_IGNORED : 0U);
}

static unsigned below(uint64_t *seed, unsigned bound) {
    return (unsigned)random_below(seed, bound);
}

static void print_context(FILE *yaml, uint64_t *seed) {
    unsigned function = 1 + below(seed, FUNCTIONS);
    fprintf(yaml, "- {GUID: 0x%x, AllocSites: [{Callstack: [", function);
    for (unsigned left = below(seed, 6) + 1; left-- > 0; function = 1 + below(seed, FUNCTIONS)) {
        unsigned line = below(seed, 2);
        fprintf(yaml, "{Function: 0x%x, LineOffset: %u, Column: 1, IsInlineFrame: %s}, ", function,
                line, left && below(seed, 2) ? "true" : "false");
    }
    fprintf(yaml, "], MemInfoBlock: {AllocCount: %u, ", 1 + below(seed, 2));
    fprintf(yaml, "TotalSize: %u, ", below(seed, 50));
    fprintf(yaml, "TotalLifetime: %u, ", below(seed, 900000));
    fprintf(yaml, "TotalLifetimeAccessDensity: %u}}]}\n", below(seed, 12));
}

static mpd_profile *random_profile(uint64_t seed) {
    bytes text;
    FILE *yaml = open_memstream(&text.data, &text.size);
    fputs("---\nHeapProfileRecords:\n", yaml);
    for (int i = 0; i < 400; i++)
        print_context(yaml, &seed);
    fclose(yaml);
    mpd_profile *profile = open_text(text.data);
    free(text.data);
    return profile;
}

static mpd_ranking *rank(const mpd_profile *profile, mpd_rank_options options) {
    unsigned asked[FUNCTIONS + 1] = {0};
    options.mark = mark;
    options.user = asked;
    mpd_ranking *ranking;
    ck_assert_int_eq(mpd_profile_rank(profile, &options, &ranking, NULL), MPD_OK);
    return ranking;
}

typedef struct slow_sums {
    const mpd_rank_options *options;
    uint64_t total, by_function[FUNCTIONS + 1];
} slow_sums;

static bool add_slowly(void *user, const mpd_context *context) {
    slow_sums *sums = user;
    const mpd_rank_options *options = sums->options;
    bool passes_through[FUNCTIONS + 1] = {false};
    uint64_t site = context->frames[0].function, size = context->counters[MPD_TOTAL_SIZE];
    for (size_t i = 0; i < context->frame_count; i++) {
        passes_through[context->frames[i].function] = true;
        if (distance_of(context->frames[i].function) < distance_of(site))
            site = context->frames[i].function;
    }
    if (passes_through[IGNORED] || (options->focused_only && !passes_through[FOCUSED]) ||
        (options->classes && mpd_classify(context, NULL) != MPD_COLD))
        return true;
    sums->total += size;
    for (uint64_t guid = 1; guid <= FUNCTIONS; guid++) {
        bool is_caller = passes_through[guid] && distance_of(guid) == distance_of(site);
        sums->by_function[guid] += (options->cumulative ? is_caller : guid == site) ? size : 0;
    }
    return true;
}

START_TEST(rows_add_up_to_the_slow_sums) {
    mpd_profile *profile = random_profile(_i);
    for (unsigned variant = 0; variant < 16; variant++) {
        mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
        options.cumulative = variant / 4 == 3;
        options.grouping = options.cumulative ? MPD_GROUP_FUNCTIONS : (mpd_grouping)(variant / 4);
        options.focused_only = variant & 1;
        options.classes = variant & 2 ? 1U << MPD_COLD : 0;
        slow_sums expected = {.options = &options};
        ck_assert_int_eq(mpd_profile_each_context(profile, add_slowly, &expected, NULL), 0);
        mpd_ranking *ranking = rank(profile, options);
        uint64_t found[FUNCTIONS + 1] = {0}, previous = UINT64_MAX;
        const mpd_rank_row *row;
        for (size_t i = 0; (row = mpd_ranking_row(ranking, i)); i++) {
            found[row->site.function] += row->bytes;
            ck_assert_uint_le(row->bytes, previous);
            previous = row->bytes;
        }
        ck_assert_uint_gt(expected.total, 0);
        ck_assert_uint_eq(mpd_ranking_total(ranking)->bytes, expected.total);
        ck_assert_mem_eq(found, expected.by_function, sizeof found);
        mpd_ranking_free(ranking);
    }
    mpd_profile_free(profile);
}
END_TEST

START_TEST(a_limit_keeps_the_first_rows) {
    mpd_profile *profile = random_profile(_i);
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    options.order = (mpd_rank_order)(_i % 4);
    options.ascending = _i % 8 >= 4;
    mpd_ranking *whole = rank(profile, options);
    options.limit = 1 + (size_t)_i;
    mpd_ranking *first = rank(profile, options);
    for (size_t i = 0; i < options.limit; i++) {
        const mpd_rank_row *a = mpd_ranking_row(whole, i), *b = mpd_ranking_row(first, i);
        ck_assert_uint_eq(a->call_count, b->call_count);
        ck_assert_mem_eq(a->calls, b->calls, a->call_count * sizeof *a->calls);
    }
    ck_assert_ptr_null(mpd_ranking_row(first, options.limit));
    ck_assert_uint_eq(mpd_ranking_row_count(first), mpd_ranking_row_count(whole));
    mpd_ranking_free(whole);
    mpd_ranking_free(first);
    mpd_profile_free(profile);
}
END_TEST

static double overlap(const mpd_ranking *before, const mpd_ranking *after) {
    mpd_diff *diff;
    ck_assert_int_eq(mpd_ranking_diff(before, after, &diff, NULL), MPD_OK);
    uint64_t old_bytes = 0, new_bytes = 0;
    const mpd_change *change;
    for (size_t i = 0; (change = mpd_diff_change(diff, i)); i++) {
        old_bytes += change->before ? change->before->bytes : 0;
        new_bytes += change->after ? change->after->bytes : 0;
        ck_assert(before != after || change->kind == MPD_UNCHANGED);
    }
    ck_assert_uint_eq(old_bytes, mpd_ranking_total(before)->bytes);
    ck_assert_uint_eq(new_bytes, mpd_ranking_total(after)->bytes);
    double result = mpd_diff_cold_overlap(diff);
    mpd_diff_free(diff);
    return result;
}

START_TEST(a_diff_is_symmetric_and_loses_no_bytes) {
    mpd_profile *one = random_profile(_i), *other = random_profile(_i + SEEDS);
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    options.grouping = (mpd_grouping)(_i % 3);
    mpd_ranking *a = rank(one, options), *b = rank(other, options);
    ck_assert_double_eq(overlap(a, a), 1);
    ck_assert_double_eq(overlap(a, b), overlap(b, a));
    ck_assert_double_lt(overlap(a, b), 1);
    mpd_ranking_free(a);
    mpd_ranking_free(b);
    mpd_profile_free(one);
    mpd_profile_free(other);
}
END_TEST

static bytes folded(const mpd_ranking *ranking, bool ignore_limit) {
    bytes text;
    FILE *stream = open_memstream(&text.data, &text.size);
    mpd_export_options options = MPD_EXPORT_OPTIONS_INIT;
    options.ignore_limit = ignore_limit;
    ASSERT_OK(mpd_ranking_export(ranking, stream, &options, &err));
    fclose(stream);
    return text;
}

static mpd_graph *graph_of(const mpd_ranking *ranking, bool ignore_limit) {
    mpd_graph_options options = MPD_GRAPH_OPTIONS_INIT;
    options.ignore_limit = ignore_limit;
    mpd_graph *graph;
    ASSERT_OK(mpd_ranking_graph(ranking, &options, &graph, &err));
    return graph;
}

static void assert_same_edges(const mpd_graph *expected, const mpd_graph *found) {
    size_t count = 0;
    for (const mpd_graph_edge *a, *b; (a = mpd_graph_get_edge(expected, count)); count++) {
        b = mpd_graph_get_edge(found, count);
        ck_assert_ptr_nonnull(b);
        ck_assert_str_eq(a->caller->name, b->caller->name);
        ck_assert_str_eq(a->callee->name, b->callee->name);
        ck_assert_mem_eq(&a->amount, &b->amount, sizeof a->amount);
    }
    size_t ends = 0;
    const mpd_graph_node *node;
    for (size_t i = 0; (node = mpd_graph_get_node(found, i)); i++) {
        for (size_t edge = 0; edge < node->caller_count; edge++, ends++)
            ck_assert_ptr_eq(node->callers[edge]->callee, node);
        for (size_t edge = 0; edge < node->callee_count; edge++, ends++)
            ck_assert_ptr_eq(node->callees[edge]->caller, node);
    }
    ck_assert_uint_eq(ends, 2 * count);
}

static bool count_down(void *left, const mpd_rank_row *row) {
    ck_assert_uint_eq(row->contexts, 1);
    return --*(size_t *)left > 0;
}

START_TEST(the_stream_of_contexts_gives_what_the_kept_rows_give) {
    mpd_profile *profile = random_profile(_i);
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    options.focused_only = _i & 1;
    options.classes = _i & 2 ? 1U << MPD_COLD : 0;
    mpd_ranking *whole = rank(profile, options);
    options.limit = 1;
    mpd_ranking *cut = rank(profile, options);

    bytes expected = folded(whole, false), found = folded(cut, true);
    ck_assert_int_eq(strcmp(expected.data, found.data), 0);
    mpd_graph *of_rows = graph_of(whole, false), *of_stream = graph_of(cut, true);
    assert_same_edges(of_rows, of_stream);
    size_t many = SIZE_MAX, few = 2;
    ASSERT_OK(mpd_ranking_each_row(cut, count_down, &many, &err));
    ASSERT_OK(mpd_ranking_each_row(cut, count_down, &few, &err));
    ck_assert_uint_eq(SIZE_MAX - many, mpd_ranking_row_count(whole));
    ck_assert_uint_eq(few, 0);

    free(expected.data);
    free(found.data);
    mpd_graph_free(of_rows);
    mpd_graph_free(of_stream);
    mpd_ranking_free(whole);
    mpd_ranking_free(cut);
    mpd_profile_free(profile);
}
END_TEST

enum {
    DEEP_STACKS = 3000,
    DEPTH = 1500
};

/* Each stack of names comes twice, at two lines of its leaf, and all of the second kind sort after
 * all of the first. Stack N has N + 1 bytes each time. */
static mpd_profile *deep_profile(void) {
    static mpd_frame frames[DEPTH];
    for (size_t i = 0; i < DEPTH; i++)
        frames[i] = (mpd_frame){.function = 1, .is_inline = i >= 2 && i < DEPTH - 1};
    mpd_builder *builder;
    ASSERT_OK(mpd_builder_new(&builder, &err));
    for (uint32_t i = 0; i < 2 * DEEP_STACKS; i++) {
        uint64_t counters[MPD_HELD_BYTES + 1] = {[MPD_TOTAL_SIZE] = i / 2 + 1};
        frames[0].line_offset = i % 2;
        frames[1].function = 2 + i / 2;
        mpd_context context = {frames, DEPTH, counters, 1U << MPD_TOTAL_SIZE, NULL, 0};
        ASSERT_OK(mpd_builder_add_context(builder, &context, &err));
    }
    mpd_profile *profile;
    ASSERT_OK(mpd_builder_finish(builder, &profile, &err));
    mpd_builder_free(builder);
    return profile;
}

static const char *tiny_name(void *room, const mpd_function *function) {
    snprintf(room, sizeof "65535", "%u", (uint16_t)function->guid);
    return room;
}

START_TEST(folded_stacks_that_outgrow_their_table_are_still_summed) {
    mpd_profile *profile = deep_profile();
    mpd_rank_options ranking_options = MPD_RANK_OPTIONS_INIT;
    ranking_options.limit = 1;
    mpd_ranking *ranking;
    ASSERT_OK(mpd_profile_rank(profile, &ranking_options, &ranking, &err));
    char name[sizeof "65535"];
    mpd_export_options options = MPD_EXPORT_OPTIONS_INIT;
    options.ignore_limit = true;
    options.name = tiny_name;
    options.user = name;
    bytes text;
    FILE *stream = open_memstream(&text.data, &text.size);
    ASSERT_OK(mpd_ranking_export(ranking, stream, &options, &err));
    fclose(stream);

    size_t count = 0, ascents = 0;
    unsigned long previous = ULONG_MAX;
    for (char *line = text.data, *end; *line; line = end + 1, count++) {
        char *space = memchr(line, ' ', text.size - (size_t)(line - text.data));
        unsigned long sum = strtoul(space, &end, 10);
        char *caller = (char *)memrchr(line, ';', (size_t)(space - line) - strlen(";1")) + 1;
        ck_assert_uint_eq(sum, 2 * (strtoul(caller, NULL, 10) - 1));
        ascents += sum > previous;
        previous = sum;
    }
    ck_assert_uint_eq(count, DEEP_STACKS);
    ck_assert_msg(ascents > 0, "the lines came from one table, so this test needs more of them");
    free(text.data);
    mpd_ranking_free(ranking);
    mpd_profile_free(profile);
}
END_TEST

static const char *no_name(void *user, const mpd_function *function) {
    (void)user, (void)function;
    return NULL;
}

START_TEST(exports_show_guids_by_default_and_report_failures) {
    mpd_profile *profile = random_profile(1);
    mpd_ranking *ranking = rank(profile, (mpd_rank_options)MPD_RANK_OPTIONS_INIT);
    char text[1 << 16] = "";
    FILE *roomy = fmemopen(text, sizeof text, "w"), *full = fopen("/dev/full", "w");
    ck_assert_int_eq(mpd_ranking_export(ranking, roomy, NULL, NULL), MPD_OK);
    ck_assert_ptr_nonnull(strstr(text, ";0x0000000000000003"));
    for (int format = MPD_EXPORT_FOLDED; format <= MPD_EXPORT_PPROF; format++) {
        mpd_export_options options = MPD_EXPORT_OPTIONS_INIT;
        options.format = (mpd_export_format)format;
        ck_assert_int_eq(mpd_ranking_export(ranking, full, &options, NULL), MPD_E_IO);
        options.name = no_name;
        ck_assert_int_eq(mpd_ranking_export(ranking, roomy, &options, NULL), MPD_E_NOMEM);
    }
    fclose(roomy);
    fclose(full);
    mpd_ranking_free(ranking);
    mpd_profile_free(profile);
}
END_TEST

START_TEST(misuse_is_refused) {
    mpd_profile *profile = random_profile(1);
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    mpd_ranking *contexts = rank(profile, options), *refused;
    options.cumulative = true;
    ck_assert_int_eq(mpd_profile_rank(profile, &options, &refused, NULL), MPD_E_MISUSE);
    ck_assert_ptr_null(refused);
    options.cumulative = false;
    options.limit = 1;
    mpd_ranking *cut = rank(profile, options);
    options.limit = 0;
    options.grouping = MPD_GROUP_SITES;
    mpd_ranking *sites = rank(profile, options);
    mpd_diff *diff;
    ck_assert_int_eq(mpd_ranking_diff(contexts, cut, &diff, NULL), MPD_E_MISUSE);
    ck_assert_int_eq(mpd_ranking_diff(contexts, sites, &diff, NULL), MPD_E_MISUSE);
    options.join_instances = true;
    mpd_ranking *joined = rank(profile, options);
    ck_assert_int_eq(mpd_ranking_diff(sites, joined, &diff, NULL), MPD_E_MISUSE);
    mpd_ranking_free(joined);
    ck_assert_int_eq(mpd_ranking_export(sites, stdout, NULL, NULL), MPD_E_MISUSE);
    size_t frame_count;
    ck_assert_ptr_null(mpd_ranking_call(contexts, UINT32_MAX, &frame_count));
    mpd_ranking_free(contexts);
    mpd_ranking_free(cut);
    mpd_ranking_free(sites);
    mpd_profile_free(profile);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, rows_add_up_to_the_slow_sums, 0, SEEDS);
    tcase_add_loop_test(tests, a_limit_keeps_the_first_rows, 0, SEEDS);
    tcase_add_loop_test(tests, a_diff_is_symmetric_and_loses_no_bytes, 0, SEEDS);
    tcase_add_loop_test(tests, the_stream_of_contexts_gives_what_the_kept_rows_give, 0, 8);
    tcase_add_test(tests, folded_stacks_that_outgrow_their_table_are_still_summed);
    tcase_add_test(tests, exports_show_guids_by_default_and_report_failures);
    tcase_add_test(tests, misuse_is_refused);
}
