/* Peak, live and held bytes, as rankings and graphs add them up. */
#ifndef MPD_SUMMARY_USAGE_H
#define MPD_SUMMARY_USAGE_H

#include "base/arithmetic.h"

#include <mpdata/rank.h>

static inline void mpd_usage_add(mpd_usage *into, const mpd_usage *from) {
    into->peak_bytes = mpd_add_saturating(into->peak_bytes, from->peak_bytes);
    into->live_bytes = mpd_add_saturating(into->live_bytes, from->live_bytes);
    into->held_bytes = mpd_add_saturating(into->held_bytes, from->held_bytes);
}

/* Whether an mpd_rank_order names a figure that adds up, rather than an average or nothing. */
static inline bool mpd_order_is_sum(uint64_t order) {
    return order <= MPD_BY_HELD && order != MPD_BY_LIFETIME && order != MPD_BY_DENSITY;
}

#endif
