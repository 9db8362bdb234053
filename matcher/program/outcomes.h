/* What becomes of each context of the profile, and the sums of that.
 *
 * Several calls can match one context: an allocation and its inlined copies, or one function in
 * many modules. The call that fits most of the stack is the one that runs, so its hint counts. */
#ifndef MPD_MATCHER_PROGRAM_OUTCOMES_H
#define MPD_MATCHER_PROGRAM_OUTCOMES_H

#include "matcher/program/matched_module.h"
#include "matcher/program/presence.h"

typedef MPD_VEC(mpd_loss) mpd_losses;

typedef struct mpd_outcomes {
    const mpd_profile *profile;
    const mpd_presence *presence;
    struct mpd_outcome *accounts; /* one for each context */
    struct mpd_claim *claims;     /* likewise */
    size_t count;
    uint64_t entries;
} mpd_outcomes;

/* Needs all of the profile's entries. False if memory ran out. Free it either way. */
bool mpd_outcomes_start(mpd_outcomes *outcomes, const mpd_profile *profile,
                        const mpd_presence *presence, const mpd_thresholds *thresholds);
void mpd_outcomes_free(mpd_outcomes *outcomes);

/* Notes that these entries start at a call that is no allocation. */
void mpd_outcomes_note_other_call(mpd_outcomes *outcomes, const mpd_u32s *rows);

/* Looks for stale locations, once every module has been seen. */
void mpd_outcomes_find_stale(mpd_outcomes *outcomes);

/* Forgets all claims. */
void mpd_outcomes_reset(mpd_outcomes *outcomes);

/* Enters an allocation's decision, while the trie of its contexts is as deciding left it. */
void mpd_outcomes_claim(mpd_outcomes *outcomes, const mpd_matched_call *call);

void mpd_outcomes_sum(const mpd_outcomes *outcomes, mpd_match_totals *totals);
mpd_status mpd_outcomes_list_losses(const mpd_outcomes *outcomes, mpd_losses *losses,
                                    mpd_error *err);

#endif
