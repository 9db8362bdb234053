/* What the options mean: which calls allocate, which sizes are recorded, and the report lines. */
#ifndef MPD_MATCHER_RULES_H
#define MPD_MATCHER_RULES_H

#include "format/leaves.h"
#include "matcher/trie.h"

#include <mpdata/match.h>

typedef struct mpd_rules {
    mpd_match_options options; /* but for its thresholds, which follow */
    mpd_thresholds thresholds;
    uint64_t max_cold_bytes; /* 0 unless min_percent_max_cold_size needs it */
} mpd_rules;

/* Completes a caller's options. `profile` is NULL where no sizes are chosen. */
mpd_status mpd_take_rules(mpd_rules *rules, const mpd_match_options *given,
                          const mpd_profile *profile, mpd_error *err);

bool mpd_names_allocator(const mpd_rules *rules, const char *callee);
bool mpd_is_allocation(const mpd_rules *rules, const mpd_module_call *call);

/* Whether the profile knows that the stack's first frame calls nothing that can be hinted. */
bool mpd_calls_no_new(const mpd_rules *rules, const mpd_leaves *leaves, const mpd_sequence *stack);

bool mpd_records_size(const mpd_rules *rules, bool is_cold, uint64_t bytes);

/* These two need report_hinted_sizes. The first is for a context whose own type is `type`, under a
 * hint for the whole allocation; the second for one whose leaf was not kept. */
void mpd_report_hinted(const mpd_rules *rules, const mpd_decision *decision, mpd_hint type,
                       mpd_context_size size);
void mpd_report_dropped(const mpd_rules *rules, const mpd_trie *trie, const mpd_trie_node *leaf,
                        mpd_context_size size);

#endif
