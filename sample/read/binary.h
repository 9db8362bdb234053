/* The parts that the binary and the extensible format share. */
#ifndef MPD_SAMPLE_READ_BINARY_H
#define MPD_SAMPLE_READ_BINARY_H

#include "base/cursor.h"
#include "sample/read/listing.h"

/* A table that indexes refer to, as a range of the listing's names or contexts. */
typedef struct mpd_sample_table {
    size_t first, count;
} mpd_sample_table;

typedef struct mpd_sample_decoder {
    mpd_sample_listing *listing;
    mpd_sample_table names, contexts;
    bool has_vtables;
    uint64_t unpacked_size; /* of the sections so far */
} mpd_sample_decoder;

/* Passes the magic number and checks the version. */
mpd_status mpd_sample_decode_start(mpd_cursor *file);

mpd_status mpd_sample_decode_summary(mpd_sample_decoder *decoder, mpd_cursor *cursor);

/* `flags` are those of a name section. */
mpd_status mpd_sample_decode_names(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags);

/* Reads all that is left of the cursor. */
mpd_status mpd_sample_decode_functions(mpd_sample_decoder *decoder, mpd_cursor *cursor);

static inline uint32_t mpd_sample_decode_name(const mpd_sample_decoder *decoder,
                                              mpd_cursor *cursor) {
    return (uint32_t)decoder->names.first +
           mpd_cursor_varint_below(cursor, decoder->names.count, "the index of a name");
}

/* What a function that is not an inlinee is listed under: a context if the profile has them. */
static inline uint32_t mpd_sample_decode_key(const mpd_sample_decoder *decoder,
                                             mpd_cursor *cursor) {
    if (!(decoder->listing->kinds & MPD_SAMPLE_CONTEXTS))
        return mpd_sample_decode_name(decoder, cursor);
    return (uint32_t)decoder->contexts.first +
           mpd_cursor_varint_below(cursor, decoder->contexts.count, "the index of a context");
}

#define MPD_SAMPLE_ANY_U32 (UINT64_C(1) << 32)

static inline uint64_t mpd_sample_decode_location(mpd_cursor *cursor, uint64_t offset_limit) {
    uint32_t offset = mpd_cursor_varint_below(cursor, offset_limit, "a line offset");
    return mpd_pair(offset, mpd_cursor_varint_below(cursor, MPD_SAMPLE_ANY_U32, "a discriminator"));
}

/* The error for inlinees past MPD_SAMPLE_MAX_DEPTH. */
mpd_status mpd_sample_too_deep(const mpd_cursor *cursor);

#endif
