/* A raw profile as the runtime recorded it: symbolized, but with equal contexts still apart. */
#ifndef MPD_FORMAT_RAW_LISTING_H
#define MPD_FORMAT_RAW_LISTING_H

#include "base/intern.h"
#include "base/sort.h"
#include "format/counters.h"
#include "format/ids.h"

typedef struct mpd_segment {
    uint64_t start, end, offset;
    char build_id[MPD_BUILD_ID_TEXT_SIZE]; /* empty if there is none */
} mpd_segment;

/* The frames of one return address. */
typedef struct mpd_listed_address {
    const mpd_frame *frames;
    size_t frame_count;
} mpd_listed_address;

typedef struct mpd_listed_block {
    mpd_sequence addresses;
    mpd_counters counters;
} mpd_listed_block;

typedef struct mpd_raw_listing {
    uint32_t version;              /* of the last dump */
    MPD_VEC(mpd_segment) segments; /* of the last dump */
    MPD_VEC(mpd_listed_address) addresses;
    MPD_VEC(mpd_listed_block) blocks; /* in file order; one for each stack of the runtime */
    mpd_intern block_keys;
    mpd_arena storage;
} mpd_raw_listing;

/* Adds to the block with this stack id and these addresses. False if memory ran out. */
bool mpd_raw_listing_add(mpd_raw_listing *listing, uint64_t stack_id, const mpd_u32s *addresses,
                         const mpd_counters *counters);

void mpd_raw_listing_free(mpd_raw_listing *listing);

#endif
