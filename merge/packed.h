/* A packed run: sorted contexts in a few dozen bytes each, in memory or in a scratch file. */
#ifndef MPD_MERGE_PACKED_H
#define MPD_MERGE_PACKED_H

#include "base/bins.h"
#include "format/entry_cursor.h"
#include "format/entry_stream.h"

typedef struct mpd_packed_run {
    mpd_bins bytes; /* one bin */
    size_t count, chain_count;
    /* For adding. */
    mpd_u32s previous_chains;
    uint64_t previous_values[MPD_VALUE_COUNT];
    mpd_buffer encoded;
} mpd_packed_run;

/* The run's stacks name chains below `chain_count`. Past `most_held` bytes it moves to a scratch
 * file. NULL if memory ran out. */
mpd_packed_run *mpd_packed_run_new(size_t chain_count, size_t most_held);
void mpd_packed_run_free(mpd_packed_run *run);

mpd_status mpd_packed_run_add(mpd_packed_run *run, const mpd_entry *entry, mpd_error *err);

/* These two take the run over. The first gives NULL if memory ran out. */
mpd_entry_cursor *mpd_packed_run_to_cursor(mpd_packed_run *run);
mpd_entry_stream mpd_packed_run_to_stream(mpd_packed_run *run);

#endif
