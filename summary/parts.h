/* All the contexts of two rankings, read again from their profiles and dealt into parts that fit in
 * memory. Contexts that can pair up land in the same part. */
#ifndef MPD_SUMMARY_PARTS_H
#define MPD_SUMMARY_PARTS_H

#include "summary/pairing.h"

/* Gets one row of the current part, which lasts until that part ends. False if memory ran out. */
typedef bool mpd_part_row_fn(void *user, int side, const mpd_row_sums *summed);
typedef bool mpd_part_end_fn(void *user);

/* With `ignores_lines`, contexts that differ only in line offsets share a part too. */
mpd_status mpd_each_part(const mpd_ranking *const rankings[MPD_SIDES], bool ignores_lines,
                         mpd_part_row_fn *take_row, mpd_part_end_fn *end_part, void *user,
                         mpd_error *err);

#endif
