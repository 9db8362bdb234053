/* The names of what values and traces refer to. pgo.h declares the lookup. */
#ifndef MPD_PGO_TARGETS_H
#define MPD_PGO_TARGETS_H

#include "pgo/counters.h"

#include "base/arena.h"

/* Finds them among the records, the vtables and `others`, which must last as long as `storage`.
 * False if memory ran out. */
bool mpd_pgo_name_targets(mpd_pgo_counters *counters, const char *const *others, size_t other_count,
                          mpd_arena *storage);

#endif
