/* The contexts of the dump and their counters. Threads are dealt into lanes, each with its own rows
 * and lock, so that they seldom meet. */
#ifndef MPD_RECORDER_CONTEXTS_H
#define MPD_RECORDER_CONTEXTS_H

#include "recorder/shared/counts.h"
#include "recorder/shared/live_layout.h"
#include "recorder/tables/dump.h"
#include "recorder/tables/level.h"

enum {
    MPD_LANES = 16,
    MPD_CACHE_LINE = 64
};

typedef struct mpd_call_stack {
    uint64_t hash;
    uint16_t depth;
    uint8_t allocator, flags;
    uint32_t frames[MPD_REC_MAX_DEPTH];
} mpd_call_stack;

typedef struct mpd_context_slot {
    uint32_t hash, context;
} mpd_context_slot;

typedef struct mpd_lane {
    _Alignas(MPD_CACHE_LINE) mpd_turn turn;
    uint32_t count, capacity;
    mpd_context_slot *slots;
    int64_t unreported; /* the change in live bytes that the level does not know yet */
} mpd_lane;

typedef struct mpd_contexts {
    mpd_dump_file *dump;
    mpd_counts counts;
    _Atomic uint32_t threads;
    _Atomic int64_t batch; /* how many bytes a lane may leave unreported */
    _Alignas(MPD_CACHE_LINE) mpd_level level;
    mpd_lane lanes[MPD_LANES];
} mpd_contexts;

/* The lane for a new thread. */
mpd_lane *mpd_contexts_next_lane(mpd_contexts *contexts);

/* Counts a new block, and returns its context, or 0 if there is no room. */
uint32_t mpd_contexts_begin_block(mpd_contexts *contexts, mpd_lane *lane,
                                  const mpd_call_stack *stack, uint64_t size, uint64_t now_us);

/* The same for a block whose context is known. */
void mpd_contexts_begin_again(mpd_contexts *contexts, const mpd_live_block *block, uint64_t now_us);

/* `block` has its new size. */
void mpd_contexts_grow_block(mpd_contexts *contexts, const mpd_live_block *block, uint64_t growth,
                             uint64_t now_us);

/* With histograms, the block's counts must still be in place. */
void mpd_contexts_end_block(mpd_contexts *contexts, const mpd_live_block *block, uint64_t accesses,
                            uint64_t now_us);

/* Takes back all that was counted for a live block. */
void mpd_contexts_forget_block(mpd_contexts *contexts, const mpd_live_block *block,
                               uint64_t now_us);

#endif
