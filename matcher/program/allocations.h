/* The allocations of a match, as its caller sees them. */
#ifndef MPD_MATCHER_PROGRAM_ALLOCATIONS_H
#define MPD_MATCHER_PROGRAM_ALLOCATIONS_H

#include "matcher/program/matched_module.h"
#include "matcher/program/presence.h"

typedef MPD_VEC(mpd_allocation) mpd_allocations;

/* Lists a decided call of the module with this index. */
mpd_status mpd_allocations_add(mpd_allocations *allocations, const mpd_presence *presence,
                               const mpd_matched_module *matched_modules, size_t index,
                               const mpd_matched_call *call, mpd_arena *storage, mpd_error *err);

void mpd_allocations_sort(mpd_allocations *allocations);

#endif
