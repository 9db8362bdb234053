/* Functions that make a new sample profile from an existing one, and one that corrects PGO
 * counters with samples. docs/samples.md describes what each of them does.
 *
 * A new sample profile does not point into the one that it was made from, so either may be freed
 * first, with mpd_sample_free. Every `diagnostics` argument may be NULL. */
#ifndef MPDATA_SAMPLE_TRANSFORM_H
#define MPDATA_SAMPLE_TRANSFORM_H

#include <mpdata/sample.h>

/* The cutoffs from which clang derives its thresholds for hot and cold counts. For example, the
 * largest counts that together make up 990,000 millionths of all samples are hot. */
#define MPD_SAMPLE_HOT_CUTOFF 990000
#define MPD_SAMPLE_COLD_CUTOFF 999999

/* Finds the count that belongs to a cutoff: the `min_count` of the first row of the summary
 * whose cutoff is at least `cutoff`. Like clang, it uses the summary that is stored in the file,
 * if there is one. */
MPD_API mpd_status mpd_sample_threshold(const mpd_sample_profile *profile, uint32_t cutoff,
                                        uint64_t *out, mpd_error *err);

/* Returns clang's estimate of how often one of the profile's functions or inlinees was entered. */
MPD_API uint64_t mpd_sample_entry_count(const mpd_sample_profile *profile,
                                        const mpd_sample_function *function);

typedef bool mpd_sample_filter_fn(void *user, const mpd_sample_function *function);

/* Makes a profile of those entries of the profile's `functions` for which `keep` returns true.
 * Each keeps its inlinees. */
MPD_API mpd_status mpd_sample_filter(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                     mpd_sample_filter_fn *keep, void *user, mpd_error *err);

/* Makes a profile that has one record for each function. In a profile with contexts, the
 * contexts of each function are added up. In a profile without contexts, each inlinee becomes a
 * call, and its samples go to the function's own record. */
MPD_API mpd_status mpd_sample_flatten(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                      const mpd_diagnostics *diagnostics, mpd_error *err);

/* Makes a profile in which each context is an inlinee of its caller's context. If the caller has
 * no record, the context's samples go to the function's own record. With `also_in_base`, the
 * samples of every context go there as well. The profile must have MPD_SAMPLE_CONTEXTS. */
MPD_API mpd_status mpd_sample_nest(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                   bool also_in_base, const mpd_diagnostics *diagnostics,
                                   mpd_error *err);

typedef struct mpd_sample_trim_options {
    size_t size;
    uint64_t cold_total; /* a context whose total is below this is cold */
    /* If this is not 0, each cold context is shortened to this many of its innermost functions,
     * and contexts that become equal are added up. */
    uint32_t merged_depth;
    uint32_t drop; /* if not 0, contexts that are still cold after that are left out */
    mpd_diagnostics diagnostics;
} mpd_sample_trim_options;

/* clang-format off */
#define MPD_SAMPLE_TRIM_OPTIONS_INIT {sizeof(mpd_sample_trim_options), 0, 0, 0, {NULL, NULL}}
/* clang-format on */

/* Makes a profile in which cold contexts are shortened or left out. In a profile without
 * contexts, each function is treated as one context. */
MPD_API mpd_status mpd_sample_trim(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                   const mpd_sample_trim_options *options, mpd_error *err);

typedef struct mpd_sample_supplement_options {
    size_t size;
    /* A function that has a count above this is not changed. With 0, the threshold for cold
     * counts is taken from the summary of the counters. */
    uint64_t cold_count;
    uint32_t min_counters; /* a function with fewer counters is not changed */
    /* If more than this share of a function's counters are 0, the function is marked as hot or
     * warm, and its counts are not scaled. */
    float max_zero_share;
} mpd_sample_supplement_options;

/* clang-format off */
#define MPD_SAMPLE_SUPPLEMENT_OPTIONS_INIT {sizeof(mpd_sample_supplement_options), 0, 10, 0.7F}
/* clang-format on */

/* Merges PGO counters as mpd_merge does with `keep_pgo_counters`. It then raises the counts of
 * each function that is cold according to the counters, but warm or hot according to the
 * samples. The option MPD_PGO_SPARSE is applied after that. If no input has counters, the call
 * fails with MPD_E_UNSUPPORTED. Free the result with mpd_profile_free. */
MPD_API mpd_status mpd_sample_supplement(mpd_profile **out, const mpd_input *inputs,
                                         size_t input_count, const mpd_read_options *reading,
                                         const mpd_sample_profile *samples,
                                         const mpd_sample_supplement_options *options,
                                         mpd_error *err);

#endif
