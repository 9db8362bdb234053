/* One input as it lists itself. It is added to the sum only once all of it has been read, so a bad
 * input leaves no trace. A zeroed listing is empty. */
#ifndef MPD_SAMPLE_READ_LISTING_H
#define MPD_SAMPLE_READ_LISTING_H

#include "sample/builder.h"

typedef struct mpd_listed_name {
    const char *text; /* NULL if only the GUID is known; no NUL need follow */
    uint64_t size_or_guid;
} mpd_listed_name;

typedef struct mpd_listed_context {
    size_t first_frame, frame_count;
} mpd_listed_context;

/* A function, or an inlinee of an earlier one. The same one may be listed again. */
typedef struct mpd_listed_function {
    uint32_t parent; /* MPD_NONE unless it is an inlinee */
    uint32_t name;   /* an index of `contexts` instead if `has_context` */
    uint64_t location;
    uint64_t total, head, checksum;
    uint32_t attributes;
    bool has_context;
} mpd_listed_function;

#define MPD_LISTED_NAME_BITS 30

/* A line, a target or a vtable. */
typedef struct mpd_listed_count {
    uint64_t location, count;
    uint32_t function;
    uint32_t what; /* an mpd_sample_cell_kind above MPD_LISTED_NAME_BITS of a name's index */
} mpd_listed_count;

/* What an extensible file has that this release does not know, and so passes over. */
typedef struct mpd_sample_unknowns {
    uint64_t sections, bytes, first_type;
    uint64_t flags; /* of the sections that it does know */
} mpd_sample_unknowns;

typedef struct mpd_sample_listing {
    uint64_t kinds;
    mpd_sample_unknowns unknowns;
    bool saturated;
    MPD_VEC(mpd_listed_name) names;
    MPD_VEC(mpd_sample_frame) frames;
    MPD_VEC(mpd_listed_context) contexts;
    MPD_VEC(mpd_listed_function) functions;
    MPD_VEC(mpd_listed_count) counts;
    MPD_VEC(mpd_listed_name) symbols;

    mpd_sample_file file;
    mpd_arena storage; /* what was unpacked, and the parts of `file` */
} mpd_sample_listing;

/* The rest are false, or MPD_NONE, if memory or indexes ran out. */
static inline bool mpd_list_name(mpd_sample_listing *listing, mpd_listed_name name) {
    return listing->names.count >> MPD_LISTED_NAME_BITS == 0 && mpd_vec_push(&listing->names, name);
}

static inline uint32_t mpd_list_function(mpd_sample_listing *listing,
                                         mpd_listed_function function) {
    return listing->functions.count < MPD_NONE && mpd_vec_push(&listing->functions, function)
               ? (uint32_t)listing->functions.count - 1
               : MPD_NONE;
}

static inline bool mpd_list_count(mpd_sample_listing *listing, uint32_t function, uint64_t location,
                                  mpd_sample_cell_kind kind, uint32_t name, uint64_t count) {
    uint32_t what = (uint32_t)kind << MPD_LISTED_NAME_BITS | name;
    return mpd_vec_push(&listing->counts, (mpd_listed_count){location, count, function, what});
}

/* Empties a listing, but keeps its tables' memory for the next input. */
void mpd_sample_listing_reset(mpd_sample_listing *listing);
void mpd_sample_listing_free(mpd_sample_listing *listing);

#endif
