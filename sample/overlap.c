#include "base/sort.h"
#include "sample/builder.h"

#include <mpdata/sample_overlap.h>
#include <mpdata/sample_transform.h>

/* As in LLVM, less counts as none. That hides errors of rounding too. */
#define LEAST_SIMILARITY 5e-6

typedef MPD_VEC(const mpd_sample_function *) function_list;
typedef MPD_VEC(mpd_sample_pair) pair_list;

typedef struct comparison {
    mpd_sample_overlap result;
    pair_list pairs;
    uint64_t base_threshold, test_threshold; /* from which a line is hot */
    function_list base, test;                /* to be paired */
    mpd_u128 larger;                         /* the result's, without wrapping */
    pair_list pending;                       /* within one function */
} comparison;

/* Of a function with its inlinees. */
typedef struct weight {
    mpd_u128 samples;
    uint64_t hot_lines;
} weight;

static weight weigh(const mpd_sample_function *root, uint64_t threshold) {
    weight out = {0};
    for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at)) {
        for (size_t i = 0; i < at->line_count; i++) {
            out.samples += at->lines[i].count;
            out.hot_lines += at->lines[i].count >= threshold;
        }
    }
    return out;
}

static double share(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

static double distance(double a, double b) {
    return a > b ? a - b : b - a;
}

/* An order that two profiles agree on, even if only one has the texts of names. */
static int compare_places(const void *left, const void *right) {
    const mpd_sample_function *a = *(const mpd_sample_function *const *)left;
    const mpd_sample_function *b = *(const mpd_sample_function *const *)right;
    int order = MPD_ORDER(mpd_sample_pack(a->location), mpd_sample_pack(b->location));
    if (order == 0)
        order = MPD_ORDER(a->name->guid, b->name->guid);
    if (order == 0)
        order = MPD_ORDER(a->caller_count, b->caller_count);
    for (size_t i = 0; order == 0 && i < a->caller_count; i++) {
        const mpd_sample_caller *x = &a->callers[i], *y = &b->callers[i];
        order = MPD_ORDER(x->name->guid, y->name->guid);
        if (order == 0)
            order = MPD_ORDER(mpd_sample_pack(x->location), mpd_sample_pack(y->location));
    }
    return order;
}

/* Empties the two lists into pairs. This and the others that return a bool are false if memory
 * ran out. */
static bool pair_up(function_list *base, function_list *test, pair_list *pairs) {
    mpd_sort((void *)base->items, base->count, sizeof *base->items, compare_places);
    mpd_sort((void *)test->items, test->count, sizeof *test->items, compare_places);
    for (size_t b = 0, t = 0; b < base->count || t < test->count;) {
        int order = b == base->count   ? 1
                    : t == test->count ? -1
                                       : compare_places((const void *)&base->items[b],
                                                        (const void *)&test->items[t]);
        mpd_sample_pair pair = {.base = order <= 0 ? base->items[b++] : NULL,
                                .test = order >= 0 ? test->items[t++] : NULL};
        if (!mpd_vec_push(pairs, pair))
            return false;
    }
    base->count = test->count = 0;
    return true;
}

static bool list_inlinees(function_list *list, const mpd_sample_function *function) {
    for (const mpd_sample_function *at = function->inlinees; at; at = at->next)
        if (!mpd_vec_push(list, at))
            return false;
    return true;
}

/* What the lines that two versions of a function share add up to. */
typedef struct shared_lines {
    uint64_t base, test, larger, hot;
    mpd_u128 smaller;
    double distance; /* between their shares of the function's samples */
} shared_lines;

static void add_shared_lines(const comparison *self, const mpd_sample_pair *pair,
                             const mpd_sample_likeness *whole, shared_lines *sum) {
    for (size_t b = 0, t = 0; b < pair->base->line_count && t < pair->test->line_count;) {
        const mpd_sample_line *base = &pair->base->lines[b], *test = &pair->test->lines[t];
        int order = MPD_ORDER(mpd_sample_pack(base->location), mpd_sample_pack(test->location));
        b += order <= 0;
        t += order >= 0;
        if (order != 0)
            continue;
        sum->base += base->count;
        sum->test += test->count;
        sum->smaller += MPD_MIN(base->count, test->count);
        sum->larger += MPD_MAX(base->count, test->count);
        sum->hot += base->count >= self->base_threshold && test->count >= self->test_threshold;
        sum->distance += distance(share(base->count, whole->base), share(test->count, whole->test));
    }
}

static bool find_shared_lines(comparison *self, const mpd_sample_pair *root, shared_lines *sum) {
    if (!mpd_vec_push(&self->pending, *root))
        return false;
    while (self->pending.count) {
        mpd_sample_pair pair = self->pending.items[--self->pending.count];
        if (!pair.base || !pair.test)
            continue;
        add_shared_lines(self, &pair, &root->likeness, sum);
        if (!list_inlinees(&self->base, pair.base) || !list_inlinees(&self->test, pair.test) ||
            !pair_up(&self->base, &self->test, &self->pending))
            return false;
    }
    return true;
}

static void add_sharing(mpd_sample_sharing *sum, uint64_t base, uint64_t test, uint64_t both) {
    sum->both += both;
    sum->only_base += base - both;
    sum->only_test += test - both;
}

static void add_likeness(mpd_sample_likeness *sum, const mpd_sample_likeness *part) {
    sum->base += part->base;
    sum->test += part->test;
    sum->only_base += part->only_base;
    sum->only_test += part->only_test;
    sum->smaller += part->smaller;
    sum->larger += part->larger;
}

/* Leaves in the similarity how alike the samples are spread within the function. */
static bool compare_pair(comparison *self, mpd_sample_pair *pair) {
    weight base = weigh(pair->base, self->base_threshold);
    weight test = weigh(pair->test, self->test_threshold);
    mpd_sample_likeness *out = &pair->likeness;
    out->base = (uint64_t)base.samples;
    out->test = (uint64_t)test.samples;
    shared_lines shared = {0};
    if (!find_shared_lines(self, pair, &shared))
        return false;
    out->only_base = out->base - shared.base;
    out->only_test = out->test - shared.test;
    out->smaller = (uint64_t)shared.smaller;
    out->larger = shared.larger + out->only_base + out->only_test;
    double apart =
        shared.distance + share(out->only_base, out->base) + share(out->only_test, out->test);
    double alike = 1 - (apart / 2);
    out->similarity = pair->base && pair->test && alike >= LEAST_SIMILARITY ? alike : 0;

    mpd_sample_overlap *result = &self->result;
    add_likeness(&result->likeness, out);
    /* No sum is greater than that of the larger counts. */
    self->larger += base.samples + test.samples - shared.smaller;
    result->overflowed = self->larger > UINT64_MAX;
    add_sharing(&result->functions, pair->base != NULL, pair->test != NULL,
                pair->base && pair->test);
    add_sharing(&result->hot_functions, base.hot_lines != 0, test.hot_lines != 0,
                base.hot_lines && test.hot_lines);
    add_sharing(&result->hot_lines, base.hot_lines, test.hot_lines, shared.hot);
    return true;
}

/* A function is less alike if its shares of the two profiles differ, and counts by their mean. */
static void add_similarity(mpd_sample_likeness *whole, mpd_sample_likeness *function) {
    double base = share(function->base, whole->base), test = share(function->test, whole->test);
    function->similarity *= 1 - distance(base, test);
    whole->similarity += function->similarity * (base + test) / 2;
}

static int compare_pairs(const void *left, const void *right) {
    const mpd_sample_pair *a = left, *b = right;
    if (a->likeness.base != b->likeness.base)
        return MPD_ORDER(b->likeness.base, a->likeness.base);
    if (a->likeness.test != b->likeness.test)
        return MPD_ORDER(b->likeness.test, a->likeness.test);
    return compare_places((const void *)(a->base ? &a->base : &a->test),
                          (const void *)(b->base ? &b->base : &b->test));
}

static bool compare_profiles(comparison *self, const mpd_sample_profile *base,
                             const mpd_sample_profile *test) {
    if (!mpd_vec_append(&self->base, (const void *)base->functions, base->function_count) ||
        !mpd_vec_append(&self->test, (const void *)test->functions, test->function_count) ||
        !pair_up(&self->base, &self->test, &self->pairs))
        return false;
    for (size_t i = 0; i < self->pairs.count; i++)
        if (!compare_pair(self, &self->pairs.items[i]))
            return false;
    mpd_sort(self->pairs.items, self->pairs.count, sizeof *self->pairs.items, compare_pairs);
    for (size_t i = 0; i < self->pairs.count; i++)
        add_similarity(&self->result.likeness, &self->pairs.items[i].likeness);
    self->result.pairs = self->pairs.items;
    self->result.pair_count = self->pairs.count;
    return true;
}

static mpd_status check_kind(const mpd_sample_profile *base, const mpd_sample_profile *test,
                             mpd_sample_kind kind, const char *what, mpd_error *err) {
    if (((base->kinds ^ test->kinds) & kind) == 0)
        return MPD_OK;
    return mpd_fail(err, MPD_E_UNSUPPORTED,
                    "only the %s profile has %s, so they cannot be compared",
                    base->kinds & kind ? "base" : "test", what);
}

mpd_status mpd_sample_compare(mpd_sample_overlap **out, const mpd_sample_profile *base,
                              const mpd_sample_profile *test, mpd_error *err) {
    *out = NULL;
    MPD_TRY(check_kind(base, test, MPD_SAMPLE_PROBES, "pseudo probes", err));
    MPD_TRY(check_kind(base, test, MPD_SAMPLE_CONTEXTS, "calling contexts", err));
    comparison self = {0};
    MPD_TRY(mpd_sample_threshold(base, MPD_SAMPLE_HOT_CUTOFF, &self.base_threshold, err));
    MPD_TRY(mpd_sample_threshold(test, MPD_SAMPLE_HOT_CUTOFF, &self.test_threshold, err));
    if (compare_profiles(&self, base, test))
        *out = malloc(sizeof **out);
    free((void *)self.base.items);
    free((void *)self.test.items);
    free(self.pending.items);
    if (!*out) {
        free(self.pairs.items);
        return mpd_out_of_memory(err);
    }
    **out = self.result;
    return MPD_OK;
}

void mpd_sample_overlap_free(mpd_sample_overlap *overlap) {
    if (overlap)
        free((void *)overlap->pairs);
    free(overlap);
}
