/* The layout of one dump in a raw profile, versions 2 to 5. */
#ifndef MPD_READER_RAW_DUMP_H
#define MPD_READER_RAW_DUMP_H

#include "base/cursor.h"
#include "format/raw_listing.h"

#define MPD_RAW_BLOCK_SIZE 152 /* at most, with its stack id and without its histogram */

typedef struct mpd_dump {
    uint32_t version;
    /* Each stands after its section's count. */
    mpd_cursor segments, blocks, stacks;
    size_t segment_count, block_count, stack_count;
    uint64_t run_ms; /* how long the process seems to have run, once all blocks have been seen */
} mpd_dump;

/* Reads the header at the cursor, and moves past the whole dump. */
mpd_status mpd_dump_open(mpd_dump *dump, mpd_cursor *file);

mpd_status mpd_dump_next_segment(mpd_dump *dump, mpd_segment *segment);

/* Checks the next block and moves past it. */
mpd_status mpd_dump_skip_block(const mpd_dump *dump, mpd_cursor *blocks, uint64_t *stack_id);

/* These two are for a block that was checked. `histogram` keeps that of the counters until the next
 * call. False if memory ran out. */
bool mpd_dump_counters(const mpd_dump *dump, size_t block_at, mpd_counters *counters,
                       mpd_u64s *histogram);

static inline void mpd_dump_sizes(const mpd_dump *dump, size_t block_at, uint64_t *allocations,
                                  uint64_t *bytes) {
    *allocations = mpd_load(dump->blocks.data + block_at + 8, 4);
    *bytes = mpd_load(dump->blocks.data + block_at + 36, 8);
}

/* A dump does not say how long its process ran. The blocks that were live at its end count as freed
 * then, so the longest lifetime comes close, and so does the time between two timestamps.
 *
 * The runtime's clock starts at up to 999 ms, and stamps anything earlier with 0. The lifetime of
 * such an early block, which every program with libstdc++ has, is too long by that much. */
typedef struct mpd_run_span {
    uint32_t longest_lifetime, longest_early_lifetime, first_stamp, last_stamp;
} mpd_run_span;

#define MPD_RUN_SPAN_INIT                                                                          \
    { 0, 0, UINT32_MAX, 0 }

void mpd_run_span_add(mpd_run_span *span, const mpd_dump *dump, size_t block_at);
uint64_t mpd_run_span_ms(const mpd_run_span *span);

typedef struct mpd_raw_stack {
    uint64_t id;
    const uint8_t *addresses; /* 8 bytes each, leaf first */
    size_t count;
} mpd_raw_stack;

mpd_status mpd_dump_next_stack(mpd_cursor *stacks, mpd_raw_stack *stack);

#endif
