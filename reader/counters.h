/* Where reading and merging meet PGO counters. */
#ifndef MPD_READER_COUNTERS_H
#define MPD_READER_COUNTERS_H

#include "reader/reading.h"

/* Sets `reading->counters` if they are wanted. If not, refuses an input that has nothing else;
 * `form` is for that message, such as "a raw". */
mpd_status mpd_meet_counters(mpd_reading *reading, const char *form, mpd_error *err);

/* Whether it is empty or has only comments, once it has been looked into. */
bool mpd_holds_no_data(const mpd_source *source);

bool mpd_is_raw_counters(const mpd_source *source);
mpd_status mpd_read_raw_counters(mpd_reading *reading, mpd_error *err);
bool mpd_is_text_counters(const mpd_source *source);
mpd_status mpd_read_text_counters(mpd_reading *reading, mpd_error *err);

/* Warns of the counters that a good input did not contribute. */
void mpd_report_counter_losses(const mpd_reading *reading);

/* Gives the profile the sum of the threads' subtotals, if any has an input. There is at least one
 * subtotal, even if `count` is 0. */
mpd_status mpd_gather_counters(mpd_pgo_subtotal *subtotals, size_t count,
                               const mpd_read_options *options, mpd_profile *profile,
                               mpd_error *err);

#endif
