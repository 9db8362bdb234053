/* Buffered output to a stream. Put bytes in `pending`; the first failure is kept in `status`. */
#ifndef MPD_WRITER_SINK_H
#define MPD_WRITER_SINK_H

#include "base/bins.h"

#include <stdio.h>

typedef struct mpd_sink {
    FILE *stream;
    mpd_error *err;
    mpd_buffer pending;
    uint64_t written;
    mpd_status status;
} mpd_sink;

/* Writes what is pending, then `size` more bytes. */
mpd_status mpd_sink_write(mpd_sink *sink, const void *data, size_t size);

/* Writes what is pending, then the bytes of one bin. */
mpd_status mpd_sink_write_bin(mpd_sink *sink, const mpd_bins *bins, size_t bin);

/* Writes what is pending once there is enough of it. */
static inline mpd_status mpd_sink_drain(mpd_sink *sink) {
    enum {
        BATCH_SIZE = 256 << 10
    };
    return sink->pending.count < BATCH_SIZE && !sink->pending.failed
               ? sink->status
               : mpd_sink_write(sink, NULL, 0);
}

/* Frees the sink. If `status` is MPD_OK, first writes what is pending and flushes the stream. */
mpd_status mpd_sink_finish(mpd_sink *sink, mpd_status status);

#endif
