/* What a recorded process hands to `mpdata record` beside its dump: shared memory with the table of
 * its live blocks and its access counts. Both sides are always of one release. */
#ifndef MPD_RECORDER_LIVE_LAYOUT_H
#define MPD_RECORDER_LIVE_LAYOUT_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    MPD_LIVE_PAGE_BITS = 12,
    MPD_LIVE_PAGE_MASK = (1 << MPD_LIVE_PAGE_BITS) - 1,
    MPD_LIVE_REGION_BITS = 24,
    MPD_LIVE_PAGES = 1 << (MPD_LIVE_REGION_BITS - MPD_LIVE_PAGE_BITS),
    MPD_LIVE_LARGE = (1 << (32 - MPD_LIVE_PAGE_BITS)) - 1, /* the size is in the table's header */
    MPD_LIVE_MAX_CAPACITY = 600
};

/* The tables come first in the memory, and the access counts start here. */
#define MPD_LIVE_COUNTS_OFFSET (UINT64_C(1) << 35)

/* In the context of an entry: realloc is at work, and may already have freed the address. */
#define MPD_LIVE_MOVING (UINT32_C(1) << 31)

/* Rows refer to each other as they do in a dump. */
typedef struct mpd_live_header {
    _Atomic uint64_t used;
    _Atomic uint32_t first_region;
    _Atomic uint32_t is_abandoned; /* `record` has ended, so the process can stop recording */
} mpd_live_header;

typedef struct mpd_live_entry {
    uint32_t place;   /* the size, and below it the offset in the page; 0 if the entry is empty */
    uint32_t context; /* in the dump; 0 once the block has ended */
    uint32_t birth_ms;
} mpd_live_entry;

/* A hash table of the blocks that start in one page of the program's memory. */
typedef struct mpd_live_table {
    uint16_t capacity, size_class;
    uint32_t taken;      /* entries that are not empty; in a spare table, the next spare one */
    uint64_t large_size; /* only the last block of a page can be that large */
    mpd_live_entry entries[];
} mpd_live_table;

typedef struct mpd_live_page {
    _Atomic uint32_t turn; /* a lock, which also tells `record` whether the table changed */
    uint32_t table;
} mpd_live_page;

typedef struct mpd_live_region {
    uint64_t address;
    uint32_t next, reserved;
    mpd_live_page pages[MPD_LIVE_PAGES];
} mpd_live_region;

typedef struct mpd_live_block {
    uintptr_t address;
    uint64_t size;
    uint32_t context, birth_ms;
} mpd_live_block;

static inline mpd_live_block mpd_live_block_of(const mpd_live_table *table, mpd_live_entry entry,
                                               uintptr_t page_address) {
    const uint32_t size = entry.place >> MPD_LIVE_PAGE_BITS;
    return (mpd_live_block){page_address | (entry.place & MPD_LIVE_PAGE_MASK),
                            size == MPD_LIVE_LARGE ? table->large_size : size,
                            entry.context & ~MPD_LIVE_MOVING, entry.birth_ms};
}

#endif
