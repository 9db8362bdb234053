/* One pass over several sorted lists of entries, with equal stacks combined. */
#ifndef MPD_READER_MPD_K_WAY_H
#define MPD_READER_MPD_K_WAY_H

#include "reader/mpd/blocks.h"

/* All entries are in their usual records. */
typedef struct mpd_k_way {
    const mpd_tables *tables;
    const mpd_input_blocks *inputs;
    size_t input_count;
    mpd_entry **held; /* one more list, in memory */
    size_t held_count;
} mpd_k_way;

mpd_status mpd_k_way_each(const mpd_k_way *lists, mpd_entry_fn *visit, void *user, mpd_error *err);

#endif
