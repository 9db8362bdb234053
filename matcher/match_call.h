/* Matching one call against its function's record. */
#ifndef MPD_MATCHER_MATCH_CALL_H
#define MPD_MATCHER_MATCH_CALL_H

#include "matcher/context_set.h"
#include "matcher/lookup.h"
#include "matcher/salvage/salvage.h"

struct mpd_matcher {
    const mpd_profile *profile;
    mpd_rules rules;
    mpd_hashed_frames hashed_frames;
    mpd_salvage salvage;
    mpd_moves undo; /* of mpd_matcher_salvage */

    mpd_lookup lookup;
    bool is_loaded; /* `lookup` is that of `guid`, with the frames as they are now */
    uint64_t guid;
    mpd_u32s rows; /* the contexts that start with the key of the latest call */
};

/* What the profile says of a call, whatever the cold thresholds. */
typedef struct mpd_finding {
    mpd_ids key;
    mpd_context_set *context_set; /* NULL unless it is an allocation that matched contexts */
    mpd_reason reason;            /* for having no contexts */
    bool is_tagged;               /* without contexts */
} mpd_finding;

/* mpd_hashed_frames_swap on the matcher's frames. */
void mpd_matcher_swap(mpd_matcher *matcher, mpd_moves *moves);

mpd_status mpd_matcher_find(mpd_matcher *matcher, uint64_t function, const mpd_module_call *call,
                            mpd_finding *finding, mpd_arena *storage, mpd_error *err);

/* False if memory ran out. */
bool mpd_finding_decide(const mpd_finding *finding, const mpd_rules *rules, mpd_decision *decision,
                        mpd_arena *storage);

#endif
