/* Seeds that an input cannot foresee. */
#ifndef MPD_BASE_RANDOM_H
#define MPD_BASE_RANDOM_H

#include <stdint.h>

uint64_t mpd_random_seed(void);

#endif
