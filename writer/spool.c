#include "writer/spool.h"

#include "base/arithmetic.h"
#include "base/scratch_file.h"

enum {
    MOST_HELD = 16 << 20,
    CHUNK_SIZE = 64 << 10
};

mpd_status mpd_spool_add(mpd_spool *spool, const void *data, size_t size, mpd_error *err) {
    mpd_buffer *held = &spool->held;
    mpd_put(held, data, size);
    MPD_TRY_ALLOC(!held->failed, err);
    spool->size += size;
    if (!spool->may_use_disk || held->count < MOST_HELD)
        return MPD_OK;
    if (!spool->file)
        spool->file = mpd_scratch_file_open();
    spool->may_use_disk = spool->file != NULL;
    if (!spool->file)
        return MPD_OK;
    if (fwrite(held->items, 1, held->count, spool->file) != held->count)
        return mpd_scratch_file_failed(err);
    held->count = 0;
    return MPD_OK;
}

mpd_status mpd_spool_send(mpd_spool *spool, mpd_sink *sink, mpd_error *err) {
    if (spool->file && fseek(spool->file, 0, SEEK_SET) != 0)
        return mpd_scratch_file_failed(err);
    for (uint64_t left = spool->size - spool->held.count, size; left; left -= size) {
        uint8_t chunk[CHUNK_SIZE];
        size = MPD_MIN(left, sizeof chunk);
        if (fread(chunk, 1, size, spool->file) != size)
            return mpd_scratch_file_failed(err);
        MPD_TRY(mpd_sink_write(sink, chunk, size));
    }
    return mpd_sink_write(sink, spool->held.items, spool->held.count);
}

void mpd_spool_free(mpd_spool *spool) {
    if (spool->file)
        fclose(spool->file);
    free(spool->held.items);
}
