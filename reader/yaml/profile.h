/* Reading a piece of a YAML profile on its own. */
#ifndef MPD_READER_YAML_PROFILE_H
#define MPD_READER_YAML_PROFILE_H

#include "reader/reading.h"
#include "reader/record_copies.h"

#define MPD_YAML_RECORDS_KEY "HeapProfileRecords"

/* What one piece holds of one document. */
typedef struct mpd_yaml_share {
    size_t first_site, end_site; /* in the log */
    bool has_accesses;
} mpd_yaml_share;

typedef struct mpd_yaml_piece {
    mpd_builder *builder;
    mpd_record_copies *log; /* gets the alloc sites, which are not applied */
    bool is_cut;            /* its text ends with the dash of the next piece's first record */
    MPD_VEC(mpd_yaml_share) shares;
} mpd_yaml_piece;

/* Also fails if the cut is not between two records, or if the text could mean something else as a
 * part of the whole. */
mpd_status mpd_read_yaml_piece(mpd_yaml_piece *piece, mpd_source *source, mpd_error *err);

/* Reads the whole text on one thread. */
mpd_status mpd_read_yaml_whole(mpd_reading *reading, mpd_error *err);

#endif
