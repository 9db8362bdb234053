#include "base/sized_options.h"
#include "sample/finish.h"
#include "sample/transform/contexts.h"

#include <mpdata/sample_transform.h>

static size_t callers_kept(const mpd_sample_function *function,
                           const mpd_sample_trim_options *options) {
    if (function->total >= options->cold_total || options->merged_depth == 0)
        return function->caller_count;
    return MPD_MIN(function->caller_count, options->merged_depth - 1);
}

/* Gives each function the number of the context that it goes to, and each of those its total. */
static bool find_destinations(const mpd_sample_profile *profile,
                              const mpd_sample_trim_options *options, uint32_t *destinations,
                              uint64_t *totals) {
    mpd_context_numbers numbers = {0};
    size_t i = 0;
    for (; i < profile->function_count; i++) {
        const mpd_sample_function *function = profile->functions[i];
        size_t kept = callers_kept(function, options);
        uint32_t number = mpd_context_number(
            &numbers, function->name,
            kept ? function->callers + (function->caller_count - kept) : NULL, kept);
        if (number == MPD_NONE)
            break;
        destinations[i] = number;
        totals[number] = mpd_add_saturating(totals[number], function->total);
    }
    mpd_context_numbers_free(&numbers);
    return i == profile->function_count;
}

mpd_status mpd_sample_trim(mpd_sample_profile **out, const mpd_sample_profile *profile,
                           const mpd_sample_trim_options *given, mpd_error *err) {
    *out = NULL;
    mpd_sample_trim_options options = MPD_SAMPLE_TRIM_OPTIONS_INIT;
    MPD_TRY(mpd_take_options(&options, given, err));
    if (!(profile->kinds & MPD_SAMPLE_CONTEXTS))
        options.merged_depth = 0;

    mpd_sample_builder builder = {0};
    mpd_sample_inherit(&builder, profile);
    uint32_t *destinations = mpd_new_array(uint32_t, profile->function_count);
    uint64_t *totals = mpd_new_array(uint64_t, profile->function_count);
    bool found =
        destinations && totals && find_destinations(profile, &options, destinations, totals);
    builder.failed |= !found;
    for (size_t i = 0; found && i < profile->function_count; i++) {
        const mpd_sample_function *function = profile->functions[i];
        if (options.drop && totals[destinations[i]] < options.cold_total)
            continue;
        if (function->total < options.cold_total && options.merged_depth) {
            mpd_sample_add_shortened(&builder, function, callers_kept(function, &options));
            continue;
        }
        mpd_sample_node *node = mpd_sample_function_like(&builder, function->name,
                                                         function->callers, function->caller_count);
        mpd_sample_add_tree(&builder, mpd_sample_version(&builder, node, function->checksum),
                            function);
    }
    free(destinations);
    free(totals);
    return mpd_sample_finish(out, &builder, &options.diagnostics, err);
}
