/* A sum on several threads. Each takes a range of stacks, and reads copies of all cursors. */
#ifndef MPD_MERGE_RANGES_H
#define MPD_MERGE_RANGES_H

#include "merge/k_way.h"

/* Sums started terms in `range_count` ascending ranges, some of which may be empty. The visits of
 * range `i` are given `users[i]`. */
mpd_status mpd_sum_in_ranges(const mpd_term *terms, size_t count, unsigned range_count,
                             mpd_sum_fn *visit, void *const *users, mpd_error *err);

#endif
