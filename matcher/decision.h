/* Decisions as plain data. Inside the library they borrow from an arena and from each other. */
#ifndef MPD_MATCHER_DECISION_H
#define MPD_MATCHER_DECISION_H

#include "matcher/hashed_frames.h"
#include "matcher/rules.h"

static inline mpd_decision mpd_plain_decision(mpd_hint hint, mpd_reason reason) {
    return (mpd_decision){.size = sizeof(mpd_decision), .hint = hint, .reason = reason};
}

/* A sorted copy that owns all it points at, for mpd_decision_free. NULL if memory ran out. */
mpd_decision *mpd_decision_copy(const mpd_decision *decision);

/* Takes away the tag and the entries. A hint for the whole allocation stays. */
void mpd_decision_strip(mpd_decision *decision);

/* Turns a call's decision into that of its copy at a call with this tag. False if memory ran out.
 */
bool mpd_decision_extend(mpd_decision *decision, mpd_ids inlined_tag, const mpd_rules *rules,
                         mpd_arena *storage);

size_t mpd_ids_shared(mpd_ids a, mpd_ids b);

/* Dictionary order, a prefix first. */
int mpd_ids_compare(mpd_ids a, mpd_ids b);

static inline mpd_ids mpd_entry_stack(const mpd_hint_entry *entry) {
    return (mpd_ids){entry->stack, entry->stack_size};
}

void mpd_sort_sizes(mpd_context_size *sizes, size_t count);

#endif
