/* From the sum of all inputs to a profile's counters. */
#ifndef MPD_PGO_FINISH_H
#define MPD_PGO_FINISH_H

#include "pgo/subtotal.h"

/* Refuses kinds that cannot be merged, reports what could not be added, and puts the rest in
 * canonical order. All of the result lies in `storage`. The subtotal can then only be freed. */
mpd_status mpd_pgo_finish(mpd_pgo_subtotal *subtotal, const mpd_read_options *options,
                          mpd_arena *storage, const mpd_pgo_counters **out, mpd_error *err);

/* Keeps all records of a name if one has run, as LLVM does, and returns how many are left. The
 * records are sorted. */
size_t mpd_pgo_drop_idle_names(const mpd_pgo_record **records, size_t count);

#endif
