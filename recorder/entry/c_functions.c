#include "recorder/tracker.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

MPD_EXPORT void *malloc(size_t size) {
    const size_t padded = mpd_padded(size);
    return mpd_track_new(mpd_next.malloc(padded), size, MPD_THIS_CALL(MPD_REC_MALLOC));
}

/* An overflow gives a size that every allocator refuses. */
static size_t product(size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

MPD_EXPORT void *calloc(size_t count, size_t size) {
    const size_t total = product(count, size);
    const size_t padded = mpd_padded(total);
    return mpd_track_new(mpd_next.calloc(1, padded), total, MPD_THIS_CALL(MPD_REC_CALLOC));
}

/* Our failed lookups make glibc free a null pointer, which a sanitizer refuses while it starts. */
MPD_EXPORT void free(void *block) {
    if (!block)
        return;
    mpd_ensure_started();
    mpd_track_free(block, __builtin_return_address(0));
    mpd_next.free(block);
}

/* C23 has these two, and so do some allocators. */
MPD_EXPORT void free_sized(void *block, size_t size);
MPD_EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size);

static void release(void *block) {
    mpd_ensure_started();
    mpd_track_free(block, NULL);
    mpd_next.plain.free(block);
}

void free_sized(void *block, size_t size) {
    (void)size;
    release(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t size) {
    (void)alignment, (void)size;
    release(block);
}

/* A histogram is carried over while both blocks exist. memcpy would count as accesses. */
static void *move_with_histogram(const mpd_resizing *resizing, void *old, size_t size,
                                 const mpd_call *call) {
    const size_t usable = mpd_next.malloc_usable_size(old);
    char *block = size <= usable && size >= usable / 2 ? old : mpd_next.malloc(size);
    const size_t kept = !block || block == old ? 0 : size < usable ? size : usable;
    for (size_t i = 0; i < kept; i++)
        block[i] = ((const char *)old)[i];
    mpd_track_resize_end(resizing, block, size, call);
    if (block && block != old)
        mpd_next.free(old);
    return block;
}

static void *resize(void *old, size_t size, const mpd_call *call) {
    const size_t padded = mpd_padded(size);
    /* Allocators differ in whether this gives a new block, but the old one ends in any case. */
    if (old && !size) {
        mpd_track_free(old, NULL);
        return mpd_track_new(mpd_next.realloc(old, 0), 0, call);
    }
    mpd_resizing resizing;
    mpd_track_resize_begin(&resizing, old);
    if (old && resizing.old.context && mpd_recorder.has_histograms)
        return move_with_histogram(&resizing, old, size, call);
    return mpd_track_resize_end(&resizing, mpd_next.realloc(old, padded), size, call);
}

MPD_EXPORT void *realloc(void *old, size_t size) {
    return resize(old, size, MPD_THIS_CALL(MPD_REC_REALLOC));
}

/* mimalloc's does not call realloc. glibc's does, and so finds one that the program defines. */
MPD_EXPORT void *reallocarray(void *old, size_t count, size_t size) {
    mpd_ensure_started();
    if (mpd_next.is_bypassed)
        return mpd_next.reallocarray(old, count, size);
    return resize(old, product(count, size), MPD_THIS_CALL(MPD_REC_REALLOC));
}

/* Some allocators insist that the size stays a multiple of the alignment. */
MPD_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    size_t padded = mpd_padded(size);
    if (alignment >= MPD_COUNTED_LINE && size && size % MPD_COUNTED_LINE == 0)
        padded = size;
    else if (padded != size && alignment && alignment < MPD_COUNTED_LINE)
        padded += (alignment - padded % alignment) % alignment;
    return mpd_track_new(mpd_next.aligned_alloc(alignment, padded), size,
                         MPD_THIS_CALL(MPD_REC_ALIGNED_ALLOC));
}

MPD_EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    const size_t padded = mpd_padded(size);
    const int error = mpd_next.posix_memalign(block, alignment, padded);
    if (!error)
        mpd_track_new(*block, size, MPD_THIS_CALL(MPD_REC_POSIX_MEMALIGN));
    return error;
}

MPD_EXPORT void *memalign(size_t alignment, size_t size) {
    const size_t padded = mpd_padded(size);
    return mpd_track_new(mpd_next.memalign(alignment, padded), size,
                         MPD_THIS_CALL(MPD_REC_MEMALIGN));
}

MPD_EXPORT void *valloc(size_t size) {
    const size_t padded = mpd_padded(size);
    return mpd_track_new(mpd_next.valloc(padded), size, MPD_THIS_CALL(MPD_REC_VALLOC));
}

MPD_EXPORT void *pvalloc(size_t size) {
    const size_t last = (size_t)getpagesize() - 1;
    mpd_ensure_started();
    return mpd_track_new(mpd_next.pvalloc(size), (size + last) & ~last,
                         MPD_THIS_CALL(MPD_REC_PVALLOC));
}

/* Accesses beyond the size that was asked for would not count, or count for another block. */
MPD_EXPORT size_t malloc_usable_size(void *block) {
    mpd_ensure_started();
    const bool counts_accesses = mpd_recorder.pads_blocks || mpd_recorder.has_histograms;
    const size_t size = counts_accesses ? mpd_tracked_size(block) : 0;
    return size ? size : mpd_next.malloc_usable_size(block);
}
