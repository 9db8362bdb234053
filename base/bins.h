/* Bytes that are dealt into numbered bins, and then taken out bin by bin. Past a few megabytes they
 * wait in a scratch file, if one can be made. */
#ifndef MPD_BASE_BINS_H
#define MPD_BASE_BINS_H

#include "base/buffer.h"

#include <stdio.h>

typedef struct mpd_bins {
    struct mpd_bin *bins;
    size_t count;
    size_t held_size; /* since the last flush */
    FILE *file;
    uint64_t file_size;
} mpd_bins;

/* Free the bins whether or not this succeeds. */
mpd_status mpd_bins_start(mpd_bins *bins, size_t count, mpd_error *err);
mpd_status mpd_bins_add(mpd_bins *bins, size_t bin, const void *data, size_t size, mpd_error *err);

/* Sets `out` to all that a bin was given, in order. Nothing may be added afterwards. */
mpd_status mpd_bins_take(mpd_bins *bins, size_t bin, mpd_buffer *out, mpd_error *err);
void mpd_bins_free(mpd_bins *bins);

#endif
