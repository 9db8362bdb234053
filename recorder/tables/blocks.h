/* The live blocks, by address. The table lies beside the heap and leaves the program's pointers
 * as they are, so a block may reach any function of the allocator, also one that we do not see. */
#ifndef MPD_RECORDER_BLOCKS_H
#define MPD_RECORDER_BLOCKS_H

#include "recorder/shared/live_layout.h"
#include "recorder/tables/store.h"

enum {
    MPD_BLOCK_REGIONS = 1 << 17, /* enough for a heap of 2 TiB */
    MPD_TABLE_CLASSES = 10
};

typedef struct mpd_live_blocks {
    mpd_live_header *header;
    uint32_t spare_tables[MPD_TABLE_CLASSES], region_count;
    mpd_store store;
    mpd_live_region *_Atomic regions[MPD_BLOCK_REGIONS];
} mpd_live_blocks;

/* False if there is no room. If a block at that address was freed behind our back, it is put into
 * `stale`, whose context is otherwise 0. */
bool mpd_blocks_add(mpd_live_blocks *blocks, const mpd_live_block *block, mpd_live_block *stale);

typedef enum mpd_block_action {
    MPD_BLOCK_KEEP,
    MPD_BLOCK_REMOVE,
    /* While a block moves, only `record` sees it, in case the process is killed meanwhile. */
    MPD_BLOCK_BEGIN_MOVE,
    MPD_BLOCK_END_MOVE
} mpd_block_action;

/* False if no known block starts at the address. */
bool mpd_blocks_find(mpd_live_blocks *blocks, uintptr_t address, mpd_block_action action,
                     mpd_live_block *found);

#endif
