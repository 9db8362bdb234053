/* The inside of a ranking. */
#ifndef MPD_SUMMARY_RANKING_H
#define MPD_SUMMARY_RANKING_H

#include "format/profile.h"

#include <mpdata/rank.h>

/* A row, with what it takes to add to it and to sort it. */
typedef struct mpd_tally {
    mpd_rank_row row;
    uint64_t total_lifetime, total_density;
    uint64_t key;  /* greater comes first */
    size_t serial; /* of its first context, or of its group; breaks ties */
} mpd_tally;

/* Adds the sums of `from`. The averages and the class are stale until mpd_tally_finish. */
static inline void mpd_tally_add(mpd_tally *into, const mpd_tally *from) {
    mpd_rank_row *row = &into->row;
    if (row->contexts == 0) {
        row->main_class = from->row.main_class;
        row->leaf = from->row.leaf;
    }
    mpd_leaf_combine(&row->leaf, &from->row.leaf);
    row->contexts += from->row.contexts;
    row->allocations = mpd_add_saturating(row->allocations, from->row.allocations);
    row->bytes = mpd_add_saturating(row->bytes, from->row.bytes);
    row->cold_bytes = mpd_add_saturating(row->cold_bytes, from->row.cold_bytes);
    row->hot_bytes = mpd_add_saturating(row->hot_bytes, from->row.hot_bytes);
    into->total_lifetime = mpd_add_saturating(into->total_lifetime, from->total_lifetime);
    into->total_density = mpd_add_saturating(into->total_density, from->total_density);
}

void mpd_tally_finish(mpd_tally *tally);

struct mpd_ranking {
    const mpd_profile *profile;
    mpd_grouping grouping;
    bool cumulative;
    MPD_VEC(mpd_tally) tallies; /* each owns its calls and its histogram */
    size_t row_count;           /* before the limit */
    mpd_tally total;
    mpd_frame **chain_frames; /* for each chain that was met; a call's number is its chain's */
    mpd_arena storage;
};

#endif
