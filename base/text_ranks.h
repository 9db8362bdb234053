/* Ordering many texts that share long prefixes, as mangled names and paths do. */
#ifndef MPD_BASE_TEXT_RANKS_H
#define MPD_BASE_TEXT_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sets `ranks` to the place of each text among the distinct ones in the order of strcmp, counting
 * from 1. A NULL text gets 0. False if memory ran out. */
bool mpd_rank_texts(const char *const *texts, size_t count, uint32_t *ranks);

#endif
