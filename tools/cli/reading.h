/* The options for reading profiles, and opening one.
 * Functions that return an int return an exit status, and have printed the reason for a failure. */
#ifndef MPDATA_TOOLS_CLI_READING_H
#define MPDATA_TOOLS_CLI_READING_H

#include "tools/cli/console.h"
#include "tools/cli/options.h"

/* --profiled-binary, --binary-dir and -j. Zeroed by default. */
typedef struct input_settings {
    text_list binaries, binary_dirs;
    uint32_t threads;
    bool no_library_search;
} input_settings;

extern const option_group input_options;

/* Where to find the functions of raw counters that do not name them. Zeroed by default. */
typedef struct correlation_settings {
    const char *debug_info, *binary_file;
    text_list directories;
    int method;
    uint32_t max_warnings;
    bool debuginfod;
} correlation_settings;

extern const option_group correlation_options;

/* Checks the options, and adds their directories to those of `input`. */
int settle_correlation(const correlation_settings *settings, input_settings *input);

/* NULL if none was named. */
const char *file_to_correlate_with(const correlation_settings *settings);

mpd_read_options read_options_from(const input_settings *settings);

/* A NULL path means standard input, which must then not be a terminal. */
int open_profile(mpd_profile **out, const char *path, const mpd_read_options *options);

static inline const mpd_pgo *counters_or_none(const mpd_profile *profile) {
    static const mpd_pgo none = {0};
    return mpd_profile_pgo(profile) ? mpd_profile_pgo(profile) : &none;
}

static inline bool has_only_counters(const mpd_profile *profile) {
    const mpd_pgo *pgo = mpd_profile_pgo(profile);
    return pgo && pgo->inputs_without_heap == mpd_profile_origin(profile)->inputs_used;
}

#endif
