/* Bytes that are added to numbered bins and read back later. When the bins hold too much, their
 * bytes move to a scratch file: an unlinked file in TMPDIR. If none can be made, they stay. */
#ifndef MPD_BASE_BINS_H
#define MPD_BASE_BINS_H

#include "base/buffer.h"

/* Zeroed bins can be freed. */
typedef struct mpd_bins {
    struct mpd_bin *bins;
    size_t count;
    size_t most_held; /* bytes in memory; may be changed before anything is added */
    size_t held_size;
    int file;           /* open if `file_size` is not 0 */
    uint64_t file_size; /* of what has been written, or has failed to be */
    int refusal;        /* errno, if the file could not be made */
} mpd_bins;

#define MPD_BINS_MOST_HELD ((size_t)16 << 20)

/* Free the bins whether or not this succeeds. */
mpd_status mpd_bins_start(mpd_bins *bins, size_t count, mpd_error *err);
void mpd_bins_free(mpd_bins *bins);

mpd_status mpd_bins_add(mpd_bins *bins, size_t bin, const void *data, size_t size, mpd_error *err);

/* If the bins have a file, moves the rest of their bytes there too. */
mpd_status mpd_bins_rest(mpd_bins *bins, mpd_error *err);

uint64_t mpd_bin_size(const mpd_bins *bins, size_t bin);

/* Reads one bin in pieces. A piece never ends inside the bytes of one mpd_bins_add. Several threads
 * may read the same bins, each with its own reader. Start with the first two fields set, and free
 * `room.items` when done. */
typedef struct mpd_bin_reader {
    const mpd_bins *bins;
    size_t bin, next_piece;
    mpd_buffer room;
    const uint8_t *data; /* the current piece */
    size_t size;         /* 0 after the last */
} mpd_bin_reader;

mpd_status mpd_bin_next(mpd_bin_reader *reader, mpd_error *err);

size_t mpd_bin_piece_count(const mpd_bins *bins, size_t bin);

/* Whether `size` bytes, or any more, would be the first of a piece if they were added now. */
bool mpd_bin_would_start_piece(const mpd_bins *bins, size_t bin, size_t size);

/* Sets `out` to all that a bin was given, and empties the bin. */
mpd_status mpd_bins_take(mpd_bins *bins, size_t bin, mpd_buffer *out, mpd_error *err);

/* Warns that data stayed in memory because of this `refusal`, unless it is 0. */
void mpd_bins_report_refusal(int refusal, const mpd_diagnostics *diagnostics);

#endif
