/* The inside of a ranking. */
#ifndef MPD_SUMMARY_RANKING_H
#define MPD_SUMMARY_RANKING_H

#include "format/profile.h"
#include "summary/usage.h"

#include <mpdata/rank.h>

/* A row, with what it takes to add to it and to sort it. */
typedef struct mpd_row_sums {
    mpd_rank_row row;
    uint64_t total_lifetime, total_density;
    uint64_t key;     /* greater comes first */
    size_t serial;    /* of its first context, or of its group; breaks ties */
    bool lacks_class; /* the profile has no access counts */
} mpd_row_sums;

/* Adds the sums of `from`. The averages and the class are stale until mpd_row_sums_finish. */
static inline void mpd_row_sums_add(mpd_row_sums *into, const mpd_row_sums *from) {
    mpd_rank_row *row = &into->row;
    if (row->contexts == 0) {
        row->main_class = from->row.main_class;
        row->leaf = from->row.leaf;
        into->lacks_class = from->lacks_class;
    }
    mpd_leaf_combine(&row->leaf, &from->row.leaf);
    row->contexts += from->row.contexts;
    row->allocations = mpd_add_saturating(row->allocations, from->row.allocations);
    row->bytes = mpd_add_saturating(row->bytes, from->row.bytes);
    row->cold_bytes = mpd_add_saturating(row->cold_bytes, from->row.cold_bytes);
    row->hot_bytes = mpd_add_saturating(row->hot_bytes, from->row.hot_bytes);
    mpd_usage_add(&row->usage, &from->row.usage);
    into->total_lifetime = mpd_add_saturating(into->total_lifetime, from->total_lifetime);
    into->total_density = mpd_add_saturating(into->total_density, from->total_density);
}

void mpd_row_sums_finish(mpd_row_sums *summed);

/* Whether a list that is to keep `limit` items has grown enough to be sorted and cut. */
static inline bool mpd_is_time_to_cut(size_t count, size_t limit) {
    return limit && count > limit && count - limit > limit / 4;
}

/* The marks that say how far a function is from the program's own code. */
#define MPD_DISTANCE_MARKS (MPD_MARK_LIBRARY | MPD_MARK_RUNTIME)

/* What depends only on a chain. */
typedef struct mpd_chain_facts {
    mpd_frame *frames; /* NULL until the chain is met */
    uint32_t site;     /* its innermost frame of the least distance */
    uint8_t distance, marks;
    /* These two are about the stacks that start with the chain. */
    bool type_is_rejected;
    mpd_leaf leaf;
} mpd_chain_facts;

struct mpd_ranking {
    const mpd_profile *profile;
    mpd_rank_options options; /* without its pointers, once the ranking is made */
    mpd_thresholds thresholds;
    MPD_VEC(mpd_row_sums) rows; /* each owns its calls and its histogram */
    size_t row_count;           /* before the limit */
    bool unknown_type_is_rejected;
    mpd_row_sums total;
    mpd_chain_facts *chains; /* a call's number is its chain's */
    mpd_arena storage;
};

#endif
