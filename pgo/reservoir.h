/* Temporal traces, and a sample of them that does not depend on the order in which they came. A
 * zeroed reservoir is empty. The calls that return a bool are false if memory ran out. */
#ifndef MPD_PGO_RESERVOIR_H
#define MPD_PGO_RESERVOIR_H

#include "pgo/read/listing.h"

#include <mpdata/read.h>

typedef struct mpd_pgo_reservoir {
    mpd_intern distinct;
    mpd_u64s copies; /* of each */
    uint64_t seen;
} mpd_pgo_reservoir;

bool mpd_pgo_reservoir_add(mpd_pgo_reservoir *reservoir, mpd_pgo_listing *listing, uint64_t weight,
                           const mpd_read_options *options);
bool mpd_pgo_reservoir_absorb(mpd_pgo_reservoir *reservoir, const mpd_pgo_reservoir *other);

/* Gives `pgo` its traces, which lie in `storage`. */
bool mpd_pgo_reservoir_draw(const mpd_pgo_reservoir *reservoir, const mpd_read_options *options,
                            mpd_arena *storage, mpd_pgo *pgo);

void mpd_pgo_reservoir_free(mpd_pgo_reservoir *reservoir);

#endif
