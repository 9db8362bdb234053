/* Bounds on untrusted input. docs/limits.md gives them to users. */
#ifndef MPD_FORMAT_LIMITS_H
#define MPD_FORMAT_LIMITS_H

#include "base/arithmetic.h"
#include "base/cursor.h"

#define MPD_MAX_STACK_FRAMES ((size_t)1 << 20)
#define MPD_MAX_NAME_SIZE MPD_MAX_TEXT_SIZE
#define MPD_MAX_BUILD_ID_SIZE 32

#define MPD_FREE_EXPANSION ((uint64_t)256 << 20)
#define MPD_MAX_EXPANSION_RATIO 4096

/* How many bytes compression or shared call stacks may turn `packed_size` bytes into. */
static inline uint64_t mpd_expansion_limit(uint64_t packed_size) {
    return mpd_add_saturating(MPD_FREE_EXPANSION,
                              mpd_multiply_saturating(packed_size, MPD_MAX_EXPANSION_RATIO));
}

#endif
