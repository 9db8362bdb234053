/* The blocks of entries of a plain .mpd file whose tables have joined a merge and been let go. */
#ifndef MPD_READER_MPD_BLOCKS_H
#define MPD_READER_MPD_BLOCKS_H

#include "reader/mpd/file.h"
#include "reader/source.h"

typedef struct mpd_input_blocks {
    mpd_source source;
    mpd_file file;     /* only what decoding entries needs is valid */
    mpd_arena storage; /* for that, and the name */
    const char *name;
    uint32_t *chain_rows; /* the merge's row for each of the file's chains */
    uint64_t weight;
} mpd_input_blocks;

/* Decodes a block into `storage`, with the merge's chains and without frame counts. Any thread may
 * call it. */
mpd_status mpd_input_blocks_read(const mpd_input_blocks *input, size_t block, mpd_arena *storage,
                                 mpd_entry **out, mpd_error *err);

void mpd_input_blocks_free(mpd_input_blocks *input);

#endif
