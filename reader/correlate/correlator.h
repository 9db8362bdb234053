/* Finds the programs of raw profiles that hold only counters, for all inputs of a merge. Any thread
 * may use it, and results stay valid until it is freed. */
#ifndef MPD_READER_CORRELATE_CORRELATOR_H
#define MPD_READER_CORRELATE_CORRELATOR_H

#include "pgo/read/program.h"

#include <mpdata/read.h>

typedef struct mpd_correlator mpd_correlator;

/* Borrows the options. NULL if memory ran out. */
mpd_correlator *mpd_correlator_new(const mpd_read_options *options);
void mpd_correlator_free(mpd_correlator *correlator);

/* For an mpd_pgo_program_finder, whose `user` is the correlator. */
mpd_status mpd_correlator_find(void *correlator, const char *build_id,
                               const mpd_pgo_raw_layout *layout, const mpd_pgo_program **out,
                               mpd_error *err);

/* Not NULL once a binary has proved unreadable, which no input is to blame for. */
const mpd_error *mpd_correlator_failure(mpd_correlator *correlator);

/* After all inputs have been read: warns of counters that no function claims. */
void mpd_correlator_report(const mpd_correlator *correlator);

#endif
