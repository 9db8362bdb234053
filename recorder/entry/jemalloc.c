/* jemalloc's own functions. Without jemalloc they are withdrawn, but a program that looks for them
 * through weak symbols has found them by then, so they also work over any other allocator. */
#include "recorder/tracker.h"

#include <string.h>

enum {
    ALIGNMENT_BITS = 0x3f,
    ZEROED = 0x40
};

MPD_EXPORT __typeof__(*mpd_next.mallocx) mallocx;
MPD_EXPORT __typeof__(*mpd_next.rallocx) rallocx;
MPD_EXPORT __typeof__(*mpd_next.xallocx) xallocx;
MPD_EXPORT __typeof__(*mpd_next.dallocx) dallocx;
MPD_EXPORT __typeof__(*mpd_next.sdallocx) sdallocx;

static void *allocate(size_t size, int flags) {
    if (mpd_next.mallocx)
        return mpd_next.mallocx(size, flags);
    void *block = mpd_next.plain.memalign((size_t)1 << (flags & ALIGNMENT_BITS), size);
    return block && flags & ZEROED ? memset(block, 0, mpd_next.plain.malloc_usable_size(block))
                                   : block;
}

static void *reallocate(void *old, size_t size, int flags) {
    if (mpd_next.rallocx)
        return mpd_next.rallocx(old, size, flags);
    const size_t old_size = mpd_next.plain.malloc_usable_size(old);
    void *block = allocate(size, flags);
    if (block) {
        memcpy(block, old, old_size < size ? old_size : size);
        mpd_next.plain.free(old);
    }
    return block;
}

void *mallocx(size_t size, int flags) {
    return mpd_track_new(allocate(mpd_padded(size), flags), size, MPD_THIS_CALL(MPD_REC_MALLOCX));
}

void *rallocx(void *old, size_t size, int flags) {
    const size_t padded = mpd_padded(size);
    mpd_resizing resizing;
    mpd_track_resize_begin(&resizing, old);
    return mpd_track_resize_end(&resizing, reallocate(old, padded, flags), size,
                                MPD_THIS_CALL(MPD_REC_RALLOCX));
}

size_t xallocx(void *block, size_t size, size_t extra, int flags) {
    const size_t padded = mpd_padded(size);
    if (!mpd_next.xallocx)
        return mpd_next.plain.malloc_usable_size(block);
    const size_t usable = mpd_next.xallocx(block, padded, extra, flags);
    const size_t old_size = mpd_tracked_size(block);
    if (old_size && usable >= size) {
        mpd_resizing resizing;
        mpd_track_resize_begin(&resizing, block);
        mpd_track_resize_end(&resizing, block, usable - size < extra ? usable : size + extra,
                             MPD_THIS_CALL(MPD_REC_RALLOCX));
    }
    return usable;
}

static void release(void *block, size_t size, int flags) {
    mpd_ensure_started();
    mpd_track_free(block, NULL);
    if (size && mpd_next.sdallocx && !mpd_recorder.pads_blocks)
        mpd_next.sdallocx(block, size, flags);
    else if (mpd_next.dallocx)
        mpd_next.dallocx(block, flags);
    else
        mpd_next.plain.free(block);
}

void dallocx(void *block, int flags) {
    release(block, 0, flags);
}

void sdallocx(void *block, size_t size, int flags) {
    release(block, size, flags);
}
