/* The counters of one input, in the order of its file. A zeroed listing is empty. Errors from the
 * readers give a position; the caller adds the file's name. */
#ifndef MPD_PGO_LISTING_H
#define MPD_PGO_LISTING_H

#include "base/cursor.h"
#include "pgo/counters.h"
#include "pgo/name_cache.h"

/* A kind that only the text format can state. */
#define MPD_PGO_STATED_FRONT_END 128

#define MPD_PGO_USE_PEER "which mpdata does not merge; use llvm-profdata for it"

typedef struct mpd_pgo_listing {
    uint64_t kinds;
    uint32_t container;     /* the one that goes with the file's version */
    bool may_be_either_age; /* clang wrote this version both before and after narrowing hashes */
    MPD_VEC(mpd_pgo_record) records; /* they may point into the file's bytes */
    MPD_VEC(const char *) binary_ids;
    MPD_VEC(const char *) vtable_names;
    mpd_arena storage;

    /* These outlive an input. */
    bool wants_vtable_names; /* also from formats that always have them */
    mpd_pgo_name_cache name_cache;
    mpd_u64s scratch;
} mpd_pgo_listing;

/* Empties it for the next input. */
void mpd_pgo_listing_clear(mpd_pgo_listing *listing);
void mpd_pgo_listing_free(mpd_pgo_listing *listing);

mpd_pgo_hashes mpd_pgo_listing_hashes(const mpd_pgo_listing *listing);

/* Whether a site lists one memory size twice, which LLVM refuses. */
mpd_status mpd_pgo_has_repeated_size(mpd_pgo_listing *listing, const mpd_pgo_site *site,
                                     bool *repeats, mpd_error *err);

bool mpd_pgo_starts_like_raw(const uint8_t head[8]);
mpd_status mpd_pgo_read_raw(mpd_pgo_listing *listing, const uint8_t *data, size_t size,
                            uint32_t *version, mpd_error *err);

/* `head` is the start of a file. */
bool mpd_pgo_starts_like_text(const char *head, size_t size);
mpd_status mpd_pgo_read_text(mpd_pgo_listing *listing, const uint8_t *data, size_t size,
                             mpd_error *err);

/* The cursor spans the whole file. */
mpd_status mpd_pgo_read_indexed(mpd_pgo_listing *listing, mpd_cursor *file);

#endif
