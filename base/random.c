#include "base/random.h"

#include "base/arithmetic.h"

#include <time.h>

/* The clock's nanoseconds and a randomized address: unknown to whoever made the input, and without
 * a system call. */
uint64_t mpd_random_seed(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t time = mpd_pair((uint32_t)now.tv_sec, (uint32_t)now.tv_nsec);
    return mpd_scramble(mpd_scramble((uintptr_t)&now, 0xd6e8feb86659fd93U) ^ time,
                        0xa0761d6478bd642fU);
}
