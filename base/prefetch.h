/* Hints that shorten waits for memory. They change no result. */
#ifndef MPD_BASE_PREFETCH_H
#define MPD_BASE_PREFETCH_H

#include <stddef.h>
#include <stdint.h>

/* How many items ahead a loop fetches. */
#define MPD_PREFETCH_DISTANCE ((size_t)8)

/* Starts to fetch the first few cache lines of an object, which may be NULL. Unless it is inlined
 * early, GCC takes a function that only prefetches for one that does nothing. */
__attribute__((always_inline)) static inline void mpd_prefetch(const void *object, size_t size) {
    enum {
        LINE_SIZE = 64,
        MOST_LINES = 5
    };
#pragma GCC unroll 8
    for (size_t offset = 0; offset < MOST_LINES * LINE_SIZE; offset += LINE_SIZE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): nothing may be added to NULL */
        __builtin_prefetch((const void *)((uintptr_t)object + (offset < size ? offset : size)));
}

#endif
