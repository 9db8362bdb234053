/* The options that say what is cold.
 * Functions that return an int return an exit status, and have printed the reason for a failure. */
#ifndef MPDATA_TOOLS_CLI_THRESHOLDS_H
#define MPDATA_TOOLS_CLI_THRESHOLDS_H

#include "tools/cli/console.h"
#include "tools/cli/options.h"

/* The values of --thresholds, in the order of its choices. */
typedef enum threshold_source {
    THRESHOLDS_NOT_NAMED = -1,
    THRESHOLDS_AUTO = MPD_THRESHOLDS_FITTED,
    THRESHOLDS_STORED = MPD_THRESHOLDS_STORED,
    THRESHOLDS_DEFAULT = MPD_THRESHOLDS_DEFAULT
} threshold_source;

/* --thresholds, LLVM's three thresholds and --use-hot-hints. */
typedef struct threshold_settings {
    float cold_density;
    uint32_t cold_lifetime, hot_density;
    bool use_hot_hints;
    int source; /* a threshold_source */
} threshold_settings;

#define THRESHOLDS_UNSET                                                                           \
    { -1, UINT32_MAX, UINT32_MAX, false, THRESHOLDS_NOT_NAMED }

extern const option_group threshold_options;

/* Starts from the thresholds that --thresholds names, or else from `usual`, and applies the other
 * options. Warns if that leaves stored thresholds unused and the user has not asked for it. */
int settle_thresholds(const mpd_profile *profile, const threshold_settings *settings,
                      threshold_source usual, mpd_thresholds *thresholds);

typedef struct thresholds_text {
    char text[112];
} thresholds_text;

/* "lifetime 2 s, density 0.5" */
thresholds_text spell_thresholds(const mpd_thresholds *thresholds);

/* For views: the file's own thresholds, changed by any options, and the summary that goes with
 * them. An LLVM file's summary can lack fields; compute one with `thresholds` if they are needed.
 */
int summarize(const mpd_profile *profile, const threshold_settings *settings,
              mpd_thresholds *thresholds, mpd_summary *summary);

/* If the profile has contexts but none is cold, says why in a note. */
void explain_nothing_cold(const mpd_summary *summary);

/* Warns if a slightly shorter run would leave much of the cold data not cold. With --thresholds
 * auto, settle_thresholds has done this already. */
int warn_of_narrow_margin(const mpd_profile *profile, const mpd_thresholds *thresholds);

/* Says what share of the cold bytes the best build could hint. Call it once the output is safe,
 * as it reads the profile twice more. */
void tell_hintable_share(const mpd_profile *profile, const mpd_thresholds *thresholds);

/* Says what becomes of thresholds other than LLVM's in a file that is not tuned. */
int warn_of_unstored_thresholds(const mpd_profile *profile, const mpd_thresholds *thresholds,
                                mpd_format format);

#endif
