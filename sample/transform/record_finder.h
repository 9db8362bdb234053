/* Finds the PGO counters of a sampled function. Counters name a static function "FILE;NAME", where
 * samples have NAME, perhaps with a ".__uniq." suffix. */
#ifndef MPD_SAMPLE_TRANSFORM_RECORD_FINDER_H
#define MPD_SAMPLE_TRANSFORM_RECORD_FINDER_H

#include "base/map.h"

#include <mpdata/pgo.h>

#define MPD_AMBIGUOUS_RECORD (MPD_NONE - 1)

/* A zeroed one is empty. */
typedef struct mpd_record_finder {
    mpd_map exact, statics; /* by GUID */
} mpd_record_finder;

/* Takes in the functions that have one record. False if memory ran out. */
bool mpd_record_finder_fill(mpd_record_finder *finder, const mpd_pgo *pgo,
                            bool samples_have_unique_names);

/* An index of the records, MPD_AMBIGUOUS_RECORD or MPD_NONE. */
uint32_t mpd_record_finder_find(const mpd_record_finder *finder, uint64_t guid);

void mpd_record_finder_free(mpd_record_finder *finder);

#endif
