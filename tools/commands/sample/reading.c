#include "tools/commands/sample/reading.h"

#include "tools/cli/console.h"

/* A discriminator has this many bits of its own, and then some for each pass. */
enum {
    BASE_BITS = 8,
    PASS_BITS = 6
};

bool is_sample_profile(const mpd_input *input) {
    return mpd_sample_recognize(input);
}

mpd_sample_read_options sample_read_options_from(const sample_reading_settings *settings) {
    mpd_sample_read_options options = MPD_SAMPLE_READ_OPTIONS_INIT;
    options.diagnostics = console_diagnostics();
    options.assumed_kinds = settings->is_flow_sensitive ? MPD_SAMPLE_FLOW_SENSITIVE : 0;
    if (settings->last_pass)
        options.ignored_discriminator_bits =
            UINT32_MAX << (BASE_BITS + (PASS_BITS * (settings->last_pass - 1)));
    return options;
}

int open_samples(mpd_sample_profile **out, const mpd_input *input,
                 const sample_reading_settings *settings) {
    mpd_sample_read_options options = sample_read_options_from(settings);
    mpd_error err;
    return mpd_sample_merge(out, input, 1, &options, &err) == MPD_OK ? EXIT_OK : fail_with(&err);
}
