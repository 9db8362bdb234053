/* The writers. Each puts a whole file into a sink; one without a stream only counts its bytes. */
#ifndef MPD_SAMPLE_WRITE_WRITERS_H
#define MPD_SAMPLE_WRITE_WRITERS_H

#include "writer/sink.h"

#include <mpdata/sample.h>

/* `flags` are bits of mpd_sample_write_flag. */
typedef mpd_status mpd_sample_writer(mpd_sink *sink, const mpd_sample_profile *profile,
                                     uint32_t flags);

mpd_sample_writer mpd_sample_write_text, mpd_sample_write_binary, mpd_sample_write_extensible;

static inline mpd_status mpd_sample_drain(mpd_sink *sink) {
    if (sink->stream)
        return mpd_sink_drain(sink);
    sink->written += sink->pending.count;
    sink->pending.count = 0;
    return sink->pending.failed ? mpd_out_of_memory(sink->err) : MPD_OK;
}

#endif
