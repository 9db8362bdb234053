/* Decoding the table sections of a .mpd file into a profile. */
#ifndef MPD_READER_MPD_DECODING_H
#define MPD_READER_MPD_DECODING_H

#include "reader/mpd/file.h"

typedef struct mpd_decoding {
    mpd_file *file;
    mpd_profile *profile;
    mpd_tables *tables;
    mpd_cursor in; /* over the unpacked section, which lives as long as the tables */
} mpd_decoding;

#define MPD_U32_LIMIT ((uint64_t)1 << 32)

/* Sizes an empty table to a count that has been checked. */
#define MPD_SIZE_TABLE(decoding, table, size)                                                      \
    do {                                                                                           \
        size_t rows = (size);                                                                      \
        MPD_TRY_ALLOC(rows < MPD_NONE && mpd_vec_reserve(table, rows), (decoding)->in.err);        \
        (table)->count = rows;                                                                     \
    } while (0)

/* The caller checks the cursor afterwards, and that nothing is left. The decoder of an optional
 * section runs once at most, after the index, and may change only what it alone fills in: other
 * threads may be reading the rest. */
#define MPD_DECLARE_DECODER(KIND, name, flags) mpd_status mpd_decode_##name(mpd_decoding *self);
MPD_SECTIONS(MPD_SECTION_SKIPPED, MPD_DECLARE_DECODER, MPD_SECTION_SKIPPED)

#endif
