#include "writer/sink.h"

#include <errno.h>

static void write_bytes(mpd_sink *sink, const void *data, size_t size) {
    errno = 0;
    if (sink->status == MPD_OK && size && fwrite(data, 1, size, sink->stream) != size)
        sink->status = mpd_fail_errno(sink->err, "cannot write");
    sink->written += size;
}

mpd_status mpd_sink_write(mpd_sink *sink, const void *data, size_t size) {
    if (sink->status == MPD_OK && sink->pending.failed)
        sink->status = mpd_out_of_memory(sink->err);
    write_bytes(sink, sink->pending.items, sink->pending.count);
    sink->pending.count = 0;
    write_bytes(sink, data, size);
    return sink->status;
}

mpd_status mpd_sink_write_bin(mpd_sink *sink, const mpd_bins *bins, size_t bin) {
    mpd_bin_reader reader = {.bins = bins, .bin = bin};
    mpd_status status;
    do {
        status = mpd_bin_next(&reader, sink->err);
        if (status == MPD_OK)
            status = mpd_sink_write(sink, reader.data, reader.size);
    } while (status == MPD_OK && reader.size);
    free(reader.room.items);
    return status;
}

mpd_status mpd_sink_finish(mpd_sink *sink, mpd_status status) {
    if (status == MPD_OK)
        status = mpd_sink_write(sink, NULL, 0);
    if (status == MPD_OK && (fflush(sink->stream) != 0 || ferror(sink->stream)))
        status = mpd_fail_errno(sink->err, "cannot write");
    free(sink->pending.items);
    sink->pending = (mpd_buffer){0};
    return status;
}
