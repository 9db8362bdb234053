/* Making one sample profile from another, and correcting PGO counters with one.
 * docs/samples.md has the rules.
 *
 * A sample profile shares nothing with the one that it was made from; free it with mpd_sample_free.
 * `diagnostics` may be NULL. */
#ifndef MPDATA_SAMPLE_TRANSFORM_H
#define MPDATA_SAMPLE_TRANSFORM_H

#include <mpdata/sample.h>

/* Cutoffs, in millionths of all samples, by which clang calls a count hot or cold. */
#define MPD_SAMPLE_HOT_CUTOFF 990000
#define MPD_SAMPLE_COLD_CUTOFF 999999

/* The `min_count` of the summary's first cutoff that is at least `cutoff`. Like clang, it goes by
 * the summary that the file stores, if there is one. */
MPD_API mpd_status mpd_sample_threshold(const mpd_sample_profile *profile, uint32_t cutoff,
                                        uint64_t *out, mpd_error *err);

/* Clang's estimate of how often a function or an inlinee of the profile was entered. */
MPD_API uint64_t mpd_sample_entry_count(const mpd_sample_profile *profile,
                                        const mpd_sample_function *function);

typedef bool mpd_sample_filter_fn(void *user, const mpd_sample_function *function);

/* Keeps those of the profile's `functions` for which `keep` is true, with their inlinees. */
MPD_API mpd_status mpd_sample_filter(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                     mpd_sample_filter_fn *keep, void *user, mpd_error *err);

/* Gives each function one record. Its contexts are added up or, in a profile without contexts, its
 * inlined copies become calls. */
MPD_API mpd_status mpd_sample_flatten(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                      const mpd_diagnostics *diagnostics, mpd_error *err);

/* Makes each context an inlinee of its caller's context. One whose caller has no record goes to the
 * function's own record, and with `also_in_base` all do. Needs MPD_SAMPLE_CONTEXTS. */
MPD_API mpd_status mpd_sample_nest(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                   bool also_in_base, const mpd_diagnostics *diagnostics,
                                   mpd_error *err);

typedef struct mpd_sample_trim_options {
    size_t size;
    uint64_t cold_total; /* a context whose total is below this is cold */
    /* Not 0: cold contexts keep only this many innermost functions, and equal ones are added up. */
    uint32_t merged_depth;
    uint32_t drop; /* not 0: leave out the contexts that are still cold after that */
    mpd_diagnostics diagnostics;
} mpd_sample_trim_options;

/* clang-format off */
#define MPD_SAMPLE_TRIM_OPTIONS_INIT {sizeof(mpd_sample_trim_options), 0, 0, 0, {NULL, NULL}}
/* clang-format on */

/* Shortens or drops cold contexts. In a profile without contexts, each function counts as one. */
MPD_API mpd_status mpd_sample_trim(mpd_sample_profile **out, const mpd_sample_profile *profile,
                                   const mpd_sample_trim_options *options, mpd_error *err);

typedef struct mpd_sample_supplement_options {
    size_t size;
    /* A function whose largest count is above this is left as it is. 0 takes the count from the
     * summary of the counters. */
    uint64_t cold_count;
    uint32_t min_counters; /* so is one with fewer counters */
    /* A function with a greater share of zero counters is marked hot or warm instead of scaled. */
    float max_zero_share;
} mpd_sample_supplement_options;

/* clang-format off */
#define MPD_SAMPLE_SUPPLEMENT_OPTIONS_INIT {sizeof(mpd_sample_supplement_options), 0, 10, 0.7F}
/* clang-format on */

/* Does what mpd_merge does with `keep_pgo_counters`, and raises the counters of functions that are
 * cold by those counters but not by the samples. MPD_PGO_SPARSE takes effect after that. Inputs
 * without any counters are MPD_E_UNSUPPORTED. Free the result with mpd_profile_free. */
MPD_API mpd_status mpd_sample_supplement(mpd_profile **out, const mpd_input *inputs,
                                         size_t input_count, const mpd_read_options *reading,
                                         const mpd_sample_profile *samples,
                                         const mpd_sample_supplement_options *options,
                                         mpd_error *err);

#endif
