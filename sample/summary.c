/* LLVM's profile summary, from which the compiler takes its thresholds for hot and cold. */
#include "base/sort.h"
#include "sample/finish.h"
#include "sample/profile.h"

#include <string.h>

enum {
    WHOLE = 1000000,
    SMALL_COUNTS = 1 << 14
};

static const uint32_t usual_cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000,
                                         600000, 700000, 800000, 900000, 950000, 990000,
                                         999000, 999900, 999990, 999999};

/* Most counts are small, and need no sorting. */
typedef struct histogram {
    uint64_t lines_of_small[SMALL_COUNTS];
    MPD_VEC(mpd_keyed_row) large;
} histogram;

static bool add_function(mpd_sample_summary *summary, histogram *counts,
                         const mpd_sample_function *root) {
    summary->functions++;
    summary->max_head = MPD_MAX(summary->max_head, root->head);
    for (const mpd_sample_function *at = root; at;) {
        if (at != root && at->attributes & MPD_SAMPLE_ALSO_IN_BASE) {
            at = mpd_sample_skip(root, at);
            continue;
        }
        summary->lines += at->line_count;
        for (size_t i = 0; i < at->line_count; i++) {
            uint64_t count = at->lines[i].count;
            summary->total_count += count;
            summary->max_count = MPD_MAX(summary->max_count, count);
            if (count < SMALL_COUNTS)
                counts->lines_of_small[count]++;
            else if (!mpd_vec_push(&counts->large, (mpd_keyed_row){.low = count}))
                return false;
        }
        at = mpd_sample_next(root, at);
    }
    return true;
}

/* Equal counts are taken together, and sums wrap, as in LLVM. */
static void find_cutoffs(const mpd_sample_summary *summary, const histogram *counts,
                         mpd_sample_cutoff *cutoffs) {
    const mpd_keyed_row *ascending = counts->large.items;
    size_t large_left = counts->large.count, small_left = SMALL_COUNTS;
    uint64_t reached = 0, least = 0, lines = 0;
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        uint64_t wanted = (uint64_t)((mpd_u128)summary->total_count * cutoffs[i].cutoff / WHOLE);
        while (reached < wanted && lines < summary->lines) {
            uint64_t equal = 0;
            if (large_left) {
                least = ascending[large_left - 1].low;
                for (; large_left && ascending[large_left - 1].low == least; large_left--)
                    equal++;
            }
            while (!equal) {
                least = --small_left;
                equal = counts->lines_of_small[least];
            }
            reached += least * equal;
            lines += equal;
        }
        cutoffs[i].min_count = least;
        cutoffs[i].lines = lines;
    }
}

static mpd_status summarize(mpd_sample_summary *summary, mpd_sample_cutoff *cutoffs,
                            const mpd_sample_profile *profile, mpd_error *err) {
    histogram *counts = mpd_new_array(histogram, 1);
    MPD_TRY_ALLOC(counts, err);
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < profile->function_count; i++)
        has_memory = add_function(summary, counts, profile->functions[i]);
    has_memory = has_memory && mpd_sort_keyed_rows(counts->large.items, counts->large.count);
    if (has_memory)
        find_cutoffs(summary, counts, cutoffs);
    free(counts->large.items);
    free(counts);
    return has_memory ? MPD_OK : mpd_out_of_memory(err);
}

static mpd_status join_contexts(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                mpd_error *err) {
    mpd_sample_builder builder = {0};
    for (size_t i = 0; i < profile->function_count; i++) {
        const mpd_sample_function *function = profile->functions[i];
        mpd_sample_add_tree(&builder, mpd_sample_function_like(&builder, function->name, NULL, 0),
                            function);
    }
    return mpd_sample_finish(out, &builder, NULL, err);
}

typedef struct stored_summary {
    mpd_sample_summary visible;
    mpd_sample_cutoff cutoffs[MPD_COUNT_OF(usual_cutoffs)];
} stored_summary;

mpd_status mpd_sample_summarize(mpd_sample_summary **out, const mpd_sample_profile *profile,
                                mpd_error *err) {
    *out = NULL;
    stored_summary *stored = mpd_new_array(stored_summary, 1);
    MPD_TRY_ALLOC(stored, err);
    stored->visible.cutoffs = stored->cutoffs;
    stored->visible.cutoff_count = MPD_COUNT_OF(usual_cutoffs);
    for (size_t i = 0; i < MPD_COUNT_OF(usual_cutoffs); i++)
        stored->cutoffs[i].cutoff = usual_cutoffs[i];

    mpd_sample_profile *joined = NULL;
    mpd_status status =
        profile->kinds & MPD_SAMPLE_CONTEXTS ? join_contexts(&joined, profile, err) : MPD_OK;
    if (status == MPD_OK)
        status = summarize(&stored->visible, stored->cutoffs, joined ? joined : profile, err);
    mpd_sample_free(joined);
    if (status == MPD_OK)
        *out = &stored->visible;
    else
        free(stored);
    return status;
}

void mpd_sample_summary_free(mpd_sample_summary *summary) {
    free(summary);
}
