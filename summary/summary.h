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

/* The same, and it sums the figures in the same pass. */
mpd_status mpd_summarize_with_figures(const mpd_profile *profile, const mpd_thresholds *thresholds,
                                      mpd_summary *out, mpd_figures *figures,
                                      const mpd_diagnostics *to, mpd_error *err);

/* Files store what LLVM's rule gives, because that is what every release checks. This removes from
 * a summary the fields that mean nothing without access counts. */
void mpd_summary_hide_unknown(const mpd_profile *profile, mpd_summary *summary);

#endif
