/* What the entry points report. All of these keep errno, and do nothing with a null pointer. */
#ifndef MPD_RECORDER_TRACKER_H
#define MPD_RECORDER_TRACKER_H

#include "recorder/entry/next.h"
#include "recorder/process.h"

#define MPD_EXPORT __attribute__((visibility("default")))

typedef struct mpd_call {
    mpd_registers caller;
    mpd_rec_allocator allocator;
} mpd_call;

/* Describes the call of the entry point in which it stands. */
#define MPD_THIS_CALL(allocator) (&(const mpd_call){MPD_CALLERS_REGISTERS, allocator})

extern atomic_bool mpd_has_started;
void mpd_start(void);

/* Libraries allocate before our constructor runs, so every entry point begins with this. */
static inline void mpd_ensure_started(void) {
    if (__builtin_expect(!atomic_load_explicit(&mpd_has_started, memory_order_acquire), 0))
        mpd_start();
}

/* What to ask of the allocator for a block of this size. Blocks start at multiples of 16, so after
 * this many bytes the next block starts in another line of 64. */
static inline size_t mpd_padded(size_t size) {
    enum {
        ALIGNMENT = 16
    };
    mpd_ensure_started();
    if (!mpd_recorder.pads_blocks || size > PTRDIFF_MAX)
        return size;
    return ((size ? size - 1 : 0) | (ALIGNMENT - 1)) + 1 + MPD_COUNTED_LINE - ALIGNMENT;
}

/* Returns `block`. */
void *mpd_track_new(void *block, size_t size, const mpd_call *call);

/* Call it before the block is freed, while no other thread can get its address. */
void mpd_track_free(void *block, const void *caller);

/* A block while the allocator resizes it. */
typedef struct mpd_resizing {
    mpd_live_block old; /* its context is 0 if the block is unknown */
    uint64_t accesses;
} mpd_resizing;

void mpd_track_resize_begin(mpd_resizing *resizing, void *block);

/* `block` is NULL if the old one stays as it was. With histograms, the old block's counts must
 * still be in place. Returns `block`. */
void *mpd_track_resize_end(const mpd_resizing *resizing, void *block, size_t size,
                           const mpd_call *call);

/* The size that the program asked for, or 0 if the block is unknown. */
size_t mpd_tracked_size(const void *block);

#endif
