/* What raw and indexed files lay out alike. */
#ifndef MPD_PGO_READ_BINARY_PARTS_H
#define MPD_PGO_READ_BINARY_PARTS_H

#include "pgo/read/listing.h"

/* Adds the kinds of the version word at byte `at` to the listing's, or refuses them. */
mpd_status mpd_pgo_take_kinds(mpd_pgo_listing *listing, uint64_t version, size_t at,
                              mpd_error *err);

/* Reads all that is left of `section`. */
mpd_status mpd_pgo_read_binary_ids(mpd_pgo_listing *listing, mpd_cursor section,
                                   bool is_big_endian);

/* Reads one function's value data into its sites. */
mpd_status mpd_pgo_read_sites(mpd_pgo_listing *listing, mpd_cursor *file, bool is_big_endian,
                              mpd_pgo_record *record);

/* A cursor over the next `size` bytes, which `file` passes. It has failed if `file` has. */
mpd_cursor mpd_pgo_take_section(mpd_cursor *file, uint64_t size, const char *part);

/* The value of a field that was loaded as little-endian. Only raw files can be big-endian. */
static inline uint64_t mpd_pgo_in_order(uint64_t loaded, size_t width, bool is_big_endian) {
    return is_big_endian ? __builtin_bswap64(loaded) >> (64 - 8 * width) : loaded;
}

static inline uint64_t mpd_pgo_take_field(mpd_cursor *cursor, size_t width, bool is_big_endian) {
    return mpd_pgo_in_order(mpd_cursor_uint(cursor, width), width, is_big_endian);
}

static inline uint64_t mpd_pgo_padding(uint64_t size) {
    return (0 - size) % 8;
}

#endif
