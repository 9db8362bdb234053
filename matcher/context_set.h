/* The contexts that one allocation matches, ready to be decided under any cold thresholds. */
#ifndef MPD_MATCHER_CONTEXT_SET_H
#define MPD_MATCHER_CONTEXT_SET_H

#include "matcher/decision.h"

typedef struct mpd_matched_context {
    uint32_t row;  /* of the profile's entries */
    uint32_t item; /* of the trie; copies of one context share it */
    mpd_hint type;
    bool is_used; /* the one copy that counts */
} mpd_matched_context;

typedef struct mpd_context_set {
    const mpd_hashed_frames *hashed_frames;
    mpd_arena *storage;
    mpd_matched_context *contexts; /* ascending by stack ids */
    uint32_t context_count;
    mpd_trie trie;
    uint32_t *context_of_item;
    const uint64_t **stack_of_node; /* spelled out when first needed */
    uint64_t total, cold;
    mpd_hint agreed; /* the hint if the contexts need no entries, or else MPD_HINT_CONTEXT */
} mpd_context_set;

/* Lives in `storage`. There is at least one row. NULL if memory ran out. */
mpd_context_set *mpd_context_set_new(const mpd_hashed_frames *hashed_frames, const mpd_u32s *rows,
                                     const mpd_thresholds *thresholds, mpd_arena *storage);

/* The decision borrows from the set, the key and `storage`. With MPD_HINT_CONTEXT, the set's trie
 * is left filtered. False if memory ran out. */
bool mpd_context_set_decide(mpd_context_set *context_set, mpd_ids key, const mpd_rules *rules,
                            mpd_decision *decision, mpd_arena *storage);

/* Those of a range of the set's contexts that start with the key. */
mpd_range mpd_context_set_narrow(const mpd_context_set *context_set, mpd_range contexts,
                                 mpd_ids key);

#endif
