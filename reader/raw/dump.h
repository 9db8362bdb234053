/* The layout of one dump in a raw profile, versions 2 to 5. */
#ifndef MPD_READER_RAW_DUMP_H
#define MPD_READER_RAW_DUMP_H

#include "base/cursor.h"
#include "format/raw_listing.h"

typedef struct mpd_dump {
    uint32_t version;
    /* Each stands after its section's count. */
    mpd_cursor segments, blocks, stacks;
    size_t segment_count, block_count, stack_count;
} mpd_dump;

/* Reads the header at the cursor, and moves past the whole dump. */
mpd_status mpd_dump_open(mpd_dump *dump, mpd_cursor *file);

mpd_status mpd_dump_next_segment(mpd_dump *dump, mpd_segment *segment);

/* `histogram` is where the counters' histogram is kept until the next call. */
mpd_status mpd_dump_next_block(mpd_dump *dump, uint64_t *stack_id, mpd_counters *counters,
                               mpd_u64s *histogram);

typedef struct mpd_raw_stack {
    uint64_t id;
    const uint8_t *addresses; /* 8 bytes each, leaf first */
    size_t count;
} mpd_raw_stack;

mpd_status mpd_dump_next_stack(mpd_dump *dump, mpd_raw_stack *stack);

#endif
