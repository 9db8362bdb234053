/* One function's record, indexed by the first stack id of its contexts and of its tails. */
#ifndef MPD_MATCHER_LOOKUP_H
#define MPD_MATCHER_LOOKUP_H

#include "matcher/hashed_frames.h"

#include <mpdata/module.h>

/* A context or a tail, in the list of those with the same first id. */
typedef struct mpd_start {
    mpd_stack_walk walk;
    uint32_t row; /* of a context's entry */
    uint32_t next;
} mpd_start;

/* With its hashed frames set and the rest zeroed, it is empty. */
typedef struct mpd_lookup {
    const mpd_hashed_frames *hashed_frames;
    mpd_map contexts, tails; /* from a first id to the head of its list */
    MPD_VEC(mpd_start) starts;
    bool has_record, has_columns;
} mpd_lookup;

/* Replaces the content with the record of this GUID, if the profile has one. */
mpd_status mpd_lookup_load(mpd_lookup *lookup, const mpd_profile *profile, uint64_t guid,
                           mpd_error *err);

/* Empties it. */
void mpd_lookup_free(mpd_lookup *lookup);

/* These three are false if memory ran out. */
bool mpd_lookup_add_context(mpd_lookup *lookup, uint32_t row);

/* The call's stack ids from the first that the record knows; none if it knows none. */
bool mpd_lookup_key(const mpd_lookup *lookup, const mpd_module_call *call, mpd_ids *key,
                    mpd_arena *storage);

/* Sets `rows` to the entries that start with the key, which is not empty. */
bool mpd_lookup_contexts(const mpd_lookup *lookup, mpd_ids key, mpd_u32s *rows);

bool mpd_lookup_has_tail(const mpd_lookup *lookup, mpd_ids key);

#endif
