/* Where the sections of one raw profile lie, and the fields of its rows. */
#ifndef MPD_PGO_READ_RAW_LAYOUT_H
#define MPD_PGO_READ_RAW_LAYOUT_H

#include "pgo/read/binary_parts.h"

typedef struct mpd_pgo_raw_layout {
    uint32_t version;
    bool is_big_endian;
    bool has_timestamps; /* in the first 8 bytes of each function's counters */
    bool has_relative_pointers;
    bool needs_program; /* to tell whose counters it holds */
    size_t pointer_size, counter_size, record_size, vtable_size;
    /* Where a record has its function's address, its numbers of counters and of sites, and the size
     * of its bitmap, or 0. The pointer to the bitmap precedes the address. */
    size_t address_at, counts_at, bitmap_size_at;
    size_t value_kinds; /* that a record counts sites for */
    /* What the first record would hold to point at the start of the section. */
    uint64_t counters_delta, bitmaps_delta;
    mpd_cursor binary_ids, records, counters, bitmaps, names, vtables, vtable_names;
    size_t values_at;
} mpd_pgo_raw_layout;

/* A function, and where its parts start in their sections. */
typedef struct mpd_pgo_raw_function {
    const char *name;
    uint64_t guid, hash;
    uint64_t counter_offset, bitmap_offset; /* in bytes */
    uint32_t counter_count, bitmap_size;
} mpd_pgo_raw_function;

bool mpd_pgo_starts_like_raw(const uint8_t head[8]);

/* Reads the header at the cursor, and leaves that at the value data, whose size no header gives.
 * Sets the listing's kinds and container. */
mpd_status mpd_pgo_read_raw_layout(mpd_pgo_listing *listing, mpd_cursor *file,
                                   mpd_pgo_raw_layout *layout);

static inline uint64_t mpd_pgo_load_field(const mpd_pgo_raw_layout *layout, const uint8_t *at,
                                          size_t width) {
    return mpd_pgo_in_order(mpd_load(at, width), width, layout->is_big_endian);
}

static inline uint64_t mpd_pgo_load_pointer(const mpd_pgo_raw_layout *layout, const uint8_t *at) {
    return layout->pointer_size == 8 ? mpd_pgo_load_field(layout, at, 8)
                                     : mpd_pgo_load_field(layout, at, 4);
}

/* Windows keeps only 32 bits of a relative pointer, whatever the width of the field. */
static inline uint64_t mpd_pgo_load_offset(const mpd_pgo_raw_layout *layout, const uint8_t *at,
                                           uint64_t delta) {
    uint64_t pointer = mpd_pgo_load_pointer(layout, at);
    return pointer >> 32 ? pointer - delta : (uint32_t)(pointer - delta);
}

/* The record that lies `offset` bytes into its section, less its name. Nothing is checked. */
static inline mpd_pgo_raw_function mpd_pgo_load_function(const mpd_pgo_raw_layout *layout,
                                                         size_t offset) {
    const uint8_t *row = layout->records.data + layout->records.position + offset;
    uint64_t moved = layout->has_relative_pointers ? offset : 0;
    mpd_pgo_raw_function function = {
        .guid = mpd_pgo_load_field(layout, row, 8),
        .hash = mpd_pgo_load_field(layout, row + 8, 8),
        .counter_offset = mpd_pgo_load_offset(layout, row + 16, layout->counters_delta - moved),
        .counter_count = (uint32_t)mpd_pgo_load_field(layout, row + layout->counts_at, 4)};
    if (layout->bitmap_size_at)
        function.bitmap_size =
            (uint32_t)mpd_pgo_load_field(layout, row + layout->bitmap_size_at, 4);
    if (function.bitmap_size)
        function.bitmap_offset = mpd_pgo_load_offset(
            layout, row + layout->address_at - layout->pointer_size, layout->bitmaps_delta - moved);
    return function;
}

#endif
