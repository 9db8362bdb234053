/* Bytes that wait for their turn in the output. */
#ifndef MPD_WRITER_SPOOL_H
#define MPD_WRITER_SPOOL_H

#include "writer/sink.h"

/* A zeroed one is empty, and keeps everything in memory. */
typedef struct mpd_spool {
    bool may_use_disk; /* past a few megabytes, an unlinked file in TMPDIR if one can be made */
    uint64_t size;
    FILE *file;
    mpd_buffer held; /* what follows the content of the file */
} mpd_spool;

mpd_status mpd_spool_add(mpd_spool *spool, const void *data, size_t size, mpd_error *err);
mpd_status mpd_spool_send(mpd_spool *spool, mpd_sink *sink, mpd_error *err);
void mpd_spool_free(mpd_spool *spool);

#endif
