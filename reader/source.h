/* The bytes of one input, from a file, a pipe or memory, and unpacked if they are zstd. */
#ifndef MPD_READER_SOURCE_H
#define MPD_READER_SOURCE_H

#include "base/buffer.h"

#include <mpdata/read.h>

typedef struct mpd_source {
    /* The start of the content, padded with NULs. It is all of it if it does not fill this. */
    uint8_t head[4096];
    size_t head_size, head_read;
    mpd_buffer opening; /* empty, or the head and more; see mpd_source_look_ahead */
    bool opening_is_all;

    /* Set by mpd_source_load. */
    const uint8_t *data;
    size_t size;

    int descriptor; /* -1 if there is none */
    const uint8_t *memory;
    size_t memory_size;
    uint64_t fetched; /* bytes taken from the descriptor or from memory */
    struct mpd_unpacker *unpacker;
    bool mapped;
    mpd_buffer collected;

    const struct mpd_source *whole; /* of a part */
    uint64_t part_first, part_size;
} mpd_source;

/* What to call an input in messages. */
const char *mpd_input_name(const mpd_input *input);

/* Reads the head. Close the source whether or not this succeeds. */
mpd_status mpd_source_open(mpd_source *source, const mpd_input *input, mpd_error *err);
void mpd_source_close(mpd_source *source);

/* For telling text formats apart, before anything is streamed: reads on until three whole lines
 * that are neither blank nor # comments have come, or the end, or a limit. */
mpd_status mpd_source_look_ahead(mpd_source *source, mpd_error *err);

/* The content that the head or a look ahead has brought in. */
static inline const uint8_t *mpd_source_start(const mpd_source *source, size_t *size) {
    *size = source->opening.count ? source->opening.count : source->head_size;
    return source->opening.count ? source->opening.items : source->head;
}

/* The size of content that can be read in parts, which that of a pipe or of zstd cannot; else 0. */
uint64_t mpd_source_divisible_size(const mpd_source *source);

/* Streams a short `prefix` and then those bytes of `whole`, which is not disturbed and which any
 * number of threads may share. The part need not be closed. */
mpd_status mpd_source_open_part(mpd_source *part, const mpd_source *whole, const char *prefix,
                                uint64_t first, uint64_t end, mpd_error *err);

/* Streams the content from its start. Gives fewer bytes than asked for only at the end. */
mpd_status mpd_source_read(mpd_source *source, uint8_t *out, size_t size, size_t *got,
                           mpd_error *err);

/* Instead of streaming, puts all of the content at `data`; a plain file is mapped. */
mpd_status mpd_source_load(mpd_source *source, mpd_error *err);

/* Lets the pages of this part of a mapped `data` go, until they are read again. Any thread may. */
void mpd_source_release(const mpd_source *source, size_t first, size_t end);

#endif
