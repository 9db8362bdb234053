/* What becomes of each context of the profile, and the sums of that.
 *
 * Several calls can match one context: an allocation and its inlined copies, or one function in
 * many modules. The call that fits most of the stack is the one that runs, so its hint counts. */
#ifndef MPD_MATCHER_PROGRAM_OUTCOMES_H
#define MPD_MATCHER_PROGRAM_OUTCOMES_H

#include "matcher/program/matched_module.h"
#include "matcher/program/presence.h"

typedef MPD_VEC(mpd_loss) mpd_losses;

typedef struct mpd_ledger {
    const mpd_profile *profile;
    const mpd_survey *survey;
    struct mpd_account *accounts; /* one for each context */
    struct mpd_claim *claims;     /* likewise */
    size_t count;
    uint64_t entries;
} mpd_ledger;

/* Needs all of the profile's entries. False if memory ran out. Free it either way. */
bool mpd_ledger_start(mpd_ledger *ledger, const mpd_profile *profile, const mpd_survey *survey,
                      const mpd_thresholds *thresholds);
void mpd_ledger_free(mpd_ledger *ledger);

/* Notes that these entries start at a call that is no allocation. */
void mpd_ledger_note_other_call(mpd_ledger *ledger, const mpd_u32s *rows);

/* Looks for stale locations, once the survey is complete. */
void mpd_ledger_find_stale(mpd_ledger *ledger);

/* Forgets all claims. */
void mpd_ledger_reset(mpd_ledger *ledger);

/* Enters an allocation's decision, while the trie of its site is as deciding left it. */
void mpd_ledger_claim(mpd_ledger *ledger, const mpd_unit_call *call);

void mpd_ledger_sum(const mpd_ledger *ledger, mpd_match_totals *totals);
mpd_status mpd_ledger_list_losses(const mpd_ledger *ledger, mpd_losses *losses, mpd_error *err);

#endif
