/* mpdata merge --supplement-instr-with-sample. */
#include "tools/cli/console.h"
#include "tools/cli/overwriting.h"
#include "tools/commands/sample/reading.h"

#include <mpdata/sample_transform.h>

int merge_and_supplement(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                         const mpd_read_options *reading, const sample_merge_settings *settings) {
    if (!reading->keep_pgo_counters)
        return fail("--supplement-instr-with-sample corrects PGO counters, which this output does "
                    "not hold; give it a name that ends in .profdata");
    if (protect_input(settings->supplement) != EXIT_OK)
        return EXIT_FAILED;
    mpd_sample_supplement_options options = MPD_SAMPLE_SUPPLEMENT_OPTIONS_INIT;
    options.cold_count = settings->cold_count;
    if (was_given("suppl-min-size-threshold"))
        options.min_counters = settings->min_counters;
    if (was_given("zero-counter-threshold"))
        options.max_zero_share = settings->max_zero_share;

    mpd_sample_profile *samples;
    mpd_error err;
    int status = open_samples(&samples, &(mpd_input){.path = settings->supplement, .weight = 1},
                              &settings->reading);
    if (status == EXIT_OK &&
        mpd_sample_supplement(out, inputs, input_count, reading, samples, &options, &err) != MPD_OK)
        status = fail_with(&err);
    mpd_sample_free(samples);
    return status;
}
