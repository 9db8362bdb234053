/* The counters of one input, in the order of its file. A zeroed listing is empty. Errors from the
 * readers give a position; the caller adds the file's name. */
#ifndef MPD_PGO_READ_LISTING_H
#define MPD_PGO_READ_LISTING_H

#include "base/cursor.h"
#include "pgo/read/name_cache.h"
#include "pgo/sum.h"

/* A kind that only the text format can state. */
#define MPD_PGO_STATED_FRONT_END 128

#define MPD_PGO_USE_PEER "which mpdata does not merge; use llvm-profdata for it"

/* What to do about a raw count that no run can reach. */
typedef enum mpd_pgo_wrapping {
    MPD_PGO_REFUSE_WRAPPED,
    MPD_PGO_DROP_WRAPPED, /* with the rest of its function */
    MPD_PGO_KEEP_WRAPPED
} mpd_pgo_wrapping;

typedef MPD_VEC(const char *) mpd_pgo_texts;

typedef struct mpd_pgo_listing {
    uint64_t kinds;
    uint32_t version;   /* the newest among its profiles; 0 for text */
    uint32_t container; /* that of the first release to write the file's version; 0 for text */
    MPD_VEC(mpd_pgo_record) records; /* they may point into the file's bytes */
    /* In place of records that have nothing but counts for a total that is `known` already. */
    MPD_VEC(mpd_pgo_increment) increments;
    bool has_functions;
    mpd_pgo_hash_evidence hashes;
    mpd_pgo_texts binary_ids, vtable_names;
    mpd_pgo_texts callee_names; /* which only the text format has */
    MPD_VEC(mpd_pgo_trace) traces;
    uint64_t traces_seen;
    bool traces_are_weighted; /* already, so the input's weight does not apply */
    mpd_pgo_texts wrapped;    /* the functions with such a count */
    bool lacks_bitmaps;       /* there were some, but debug info does not say whose */
    bool lacks_functions;     /* for some counts, which only its program can place */
    mpd_arena storage;

    /* These outlive an input. */
    mpd_pgo_sum *known;
    bool wants_vtable_names; /* also from formats that always have them */
    bool wants_callee_names;
    mpd_pgo_wrapping wrapping;
    mpd_pgo_name_cache name_cache;
    mpd_u64s scratch;
} mpd_pgo_listing;

/* Empties it for the next input. */
void mpd_pgo_listing_clear(mpd_pgo_listing *listing);
void mpd_pgo_listing_free(mpd_pgo_listing *listing);

/* This and the next are false if memory ran out. */
static inline bool mpd_pgo_list_record(mpd_pgo_listing *listing, const mpd_pgo_record *record) {
    listing->has_functions = true;
    mpd_pgo_weigh_hash(&listing->hashes, record->hash);
    return mpd_vec_push(&listing->records, *record);
}

/* `counts` is NULL if all are 0, as for most functions in most runs. */
static inline bool mpd_pgo_list_increment(mpd_pgo_listing *listing, const mpd_pgo_row *row,
                                          const void *counts) {
    listing->has_functions = true;
    mpd_pgo_weigh_hash(&listing->hashes, row->hash);
    return !counts || mpd_vec_push(&listing->increments, (mpd_pgo_increment){row->total, counts});
}

/* Whether a site lists one memory size twice, which LLVM refuses. */
mpd_status mpd_pgo_has_repeated_size(mpd_pgo_listing *listing, const mpd_pgo_site *site,
                                     bool *repeats, mpd_error *err);

/* `start` reaches to the third line of data, or to the end of the file. */
bool mpd_pgo_starts_like_text(const char *start, size_t size);
mpd_status mpd_pgo_read_text(mpd_pgo_listing *listing, const uint8_t *data, size_t size,
                             mpd_error *err);

/* The cursor spans the whole file. */
mpd_status mpd_pgo_read_indexed(mpd_pgo_listing *listing, mpd_cursor *file);

#endif
