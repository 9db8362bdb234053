/* The options that say what is cold.
 * Functions that return an int return an exit status, and have printed the reason for a failure. */
#ifndef MPDATA_TOOLS_CLI_THRESHOLDS_H
#define MPDATA_TOOLS_CLI_THRESHOLDS_H

#include "tools/cli/console.h"
#include "tools/cli/options.h"

/* LLVM's three thresholds and --use-hot-hints. */
typedef struct threshold_settings {
    float cold_density;
    uint32_t cold_lifetime, hot_density;
    bool use_hot_hints;
} threshold_settings;

#define THRESHOLDS_UNSET                                                                           \
    { -1, UINT32_MAX, UINT32_MAX, false }

extern const option_group threshold_options;

/* Overwrites the thresholds that options gave, and tells whether there were any. */
bool apply_thresholds(const threshold_settings *settings, mpd_thresholds *thresholds);

/* For views: the file's own thresholds, changed by any options, and the summary that goes with
 * them. An LLVM file's summary can lack fields; compute one with `thresholds` if they are needed.
 */
int summarize(const mpd_profile *profile, const threshold_settings *settings,
              mpd_thresholds *thresholds, mpd_summary *summary);

/* If the profile has contexts but none is cold, says why in a note. */
void explain_nothing_cold(const mpd_summary *summary);

#endif
