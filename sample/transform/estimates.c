/* What clang derives from a sample profile. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "sample/builder.h"

#include <mpdata/sample_transform.h>

static mpd_status find_threshold(const mpd_sample_summary *summary, uint32_t cutoff, uint64_t *out,
                                 mpd_error *err) {
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        if (summary->cutoffs[i].cutoff >= cutoff) {
            *out = summary->cutoffs[i].min_count;
            return MPD_OK;
        }
    }
    return mpd_fail(err, MPD_E_UNSUPPORTED,
                    "the profile's summary has no cutoff of %" PRIu32 " millionths or more",
                    cutoff);
}

mpd_status mpd_sample_threshold(const mpd_sample_profile *profile, uint32_t cutoff, uint64_t *out,
                                mpd_error *err) {
    *out = 0;
    if (profile->file && profile->file->summary)
        return find_threshold(profile->file->summary, cutoff, out, err);
    mpd_sample_summary *summary;
    MPD_TRY(mpd_sample_summarize(&summary, profile, err));
    mpd_status status = find_threshold(summary, cutoff, out, err);
    mpd_sample_summary_free(summary);
    return status;
}

static bool starts_with_inlinee(const mpd_sample_function *function) {
    return function->inlinees &&
           (function->line_count == 0 || mpd_sample_pack(function->inlinees->location) <=
                                             mpd_sample_pack(function->lines[0].location));
}

static bool shares_location_with_next(const mpd_sample_function *inlinee) {
    return inlinee->next &&
           mpd_sample_pack(inlinee->next->location) == mpd_sample_pack(inlinee->location);
}

/* The count of the first location: that of a line, or the sum of the entries of what is inlined
 * there. A function with any samples was entered at least once. */
uint64_t mpd_sample_entry_count(const mpd_sample_profile *profile,
                                const mpd_sample_function *function) {
    if ((profile->kinds & MPD_SAMPLE_CONTEXTS) && function->head)
        return function->head;
    uint64_t sums[MPD_SAMPLE_MAX_DEPTH + 1]; /* so far, for each function above `at` */
    size_t depth = 0;
    for (const mpd_sample_function *at = function;; at = at->next) {
        for (; starts_with_inlinee(at); at = at->inlinees)
            sums[depth++] = 0;
        uint64_t count = at->line_count ? at->lines[0].count : 0;
        for (;; at = at->parent) {
            count = MPD_MAX(count, (uint64_t)(at->total != 0));
            if (depth == 0)
                return count;
            sums[depth - 1] = mpd_add_saturating(sums[depth - 1], count);
            if (shares_location_with_next(at))
                break;
            count = sums[--depth];
        }
    }
}
