/* The allocations of a match, as its caller sees them. */
#ifndef MPD_MATCHER_PROGRAM_ALLOCATIONS_H
#define MPD_MATCHER_PROGRAM_ALLOCATIONS_H

#include "matcher/program/matched_module.h"

typedef MPD_VEC(mpd_allocation) mpd_listing;

/* Lists a decided call of the unit with this index. False if memory ran out. */
bool mpd_listing_add(mpd_listing *listing, const mpd_profile *profile, const mpd_unit *units,
                     size_t index, const mpd_unit_call *call, mpd_arena *storage);

void mpd_listing_sort(mpd_listing *listing);

#endif
