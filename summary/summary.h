/* Classification and summaries, for the rest of the library. */
#ifndef MPD_SUMMARY_SUMMARY_H
#define MPD_SUMMARY_SUMMARY_H

#include "format/profile.h"

/* Completes a caller's thresholds, which may be NULL. */
mpd_status mpd_take_thresholds(mpd_thresholds *thresholds, const mpd_thresholds *given,
                               mpd_error *err);

/* These two need complete thresholds. */
mpd_class mpd_classify_counters(const mpd_counters *counters, const mpd_thresholds *thresholds);
/* `to` is told of sums that have saturated, and may be NULL. */
mpd_status mpd_summarize(const mpd_profile *profile, const mpd_thresholds *thresholds,
                         mpd_summary *out, const mpd_diagnostics *to, mpd_error *err);

#endif
