/* Finding where a stale profile's locations are now, by aligning each function's calls. */
#ifndef MPD_MATCHER_SALVAGE_SALVAGE_H
#define MPD_MATCHER_SALVAGE_SALVAGE_H

#include "format/module.h"
#include "matcher/hashed_frames.h"
#include "matcher/rules.h"

/* A call of `callee`, which is 0 for an allocation, at a position in a function of the profile. */
typedef struct mpd_anchor {
    uint32_t function, line_offset, column;
    uint64_t callee;
} mpd_anchor;

typedef MPD_VEC(mpd_anchor) mpd_anchors;

/* The profile's side, which serves for every module. A zeroed one has not been read yet. */
typedef struct mpd_salvage {
    mpd_anchors anchors;
    mpd_range *anchors_of_function;
} mpd_salvage;

/* Adds the moves that fit the profile to the module. */
mpd_status mpd_salvage_module(mpd_salvage *salvage, const mpd_profile *profile,
                              const mpd_module *module, const mpd_rules *rules, mpd_moves *moves,
                              mpd_error *err);

void mpd_salvage_free(mpd_salvage *salvage);

#endif
