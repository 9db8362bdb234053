/* Where the sections of one raw profile lie. */
#ifndef MPD_PGO_RAW_LAYOUT_H
#define MPD_PGO_RAW_LAYOUT_H

#include "pgo/listing.h"

typedef struct mpd_pgo_raw_layout {
    uint32_t version;
    size_t pointer_size, counter_size, record_size, vtable_size;
    /* Where a record has its function's address, its numbers of counters and of sites, and the size
     * of its bitmap, or 0. The pointer to the bitmap precedes the address. */
    size_t address_at, counts_at, bitmap_size_at;
    size_t value_kinds; /* that a record counts sites for */
    /* From the first record to the section, in the program's memory. */
    uint64_t counters_delta, bitmaps_delta;
    mpd_cursor binary_ids, records, counters, bitmaps, names, vtables, vtable_names;
    size_t values_at;
} mpd_pgo_raw_layout;

/* Reads the header at the cursor, and leaves that at the value data, whose size no header gives.
 * Sets the listing's kinds and container. */
mpd_status mpd_pgo_read_raw_layout(mpd_pgo_listing *listing, mpd_cursor *file,
                                   mpd_pgo_raw_layout *layout);

static inline uint64_t mpd_pgo_load_pointer(const mpd_pgo_raw_layout *layout, const uint8_t *at) {
    return layout->pointer_size == 8 ? mpd_load(at, 8) : mpd_load(at, 4);
}

#endif
