/* What the public API tells about the runs behind a profile. */
#include "base/arithmetic.h"
#include "format/profile.h"

mpd_certainty mpd_profile_certainty(const mpd_profile *profile, mpd_counter counter) {
    return mpd_runs_certainty(&profile->tables.runs, counter);
}

const char *mpd_certainty_name(mpd_certainty certainty) {
    static const char *const names[] = {"unknown", "partial", "estimated", "measured"};
    return (unsigned)certainty < MPD_COUNT_OF(names) ? names[certainty] : NULL;
}

mpd_series mpd_profile_series(const mpd_profile *profile) {
    const mpd_runs *runs = &profile->tables.runs;
    return (mpd_series){.live_bytes = runs->live + MPD_SERIES_POINTS,
                        .count = mpd_runs_points_used(runs, MPD_SERIES_POINTS),
                        .step_ms = mpd_runs_step_ms(runs),
                        .duration_ms = runs->duration_ms};
}
