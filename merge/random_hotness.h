/* Making about half of the contexts cold, to stress a compiler. */
#ifndef MPD_MERGE_RANDOM_HOTNESS_H
#define MPD_MERGE_RANDOM_HOTNESS_H

#include "format/tables.h"

void mpd_randomize_hotness(const mpd_tables *tables, uint64_t seed);

#endif
