#include "matcher/program/outcomes.h"

#include "base/search.h"
#include "matcher/losses.h"
#include "summary/summary.h"

#include <string.h>

/* What holds for a context under any cold thresholds. */
typedef struct mpd_outcome {
    uint64_t bytes;
    uint32_t missing;            /* its first location that no module has, or MPD_NONE */
    uint32_t stale_depth;        /* of that location if it is stale, or MPD_NONE */
    uint32_t split, split_depth; /* its first location in a part of a coroutine, or MPD_NONE */
    bool is_cold, starts_at_other_call;
} mpd_outcome;

typedef enum verdict {
    UNCLAIMED,
    DROPPED_BY_INLINING,
    NOT_HINTED_COLD,
    HINTED_COLD
} verdict;

typedef struct mpd_claim {
    uint32_t fit;   /* the length of the claiming call's key */
    uint32_t reach; /* how many frames the hint depends on, if more than the key */
    verdict verdict;
} mpd_claim;

typedef struct fate {
    bool is_hinted_cold;
    mpd_loss_cause cause; /* if it is not */
    uint32_t location;    /* to blame; MPD_NONE for the first frame */
} fate;

const char *mpd_loss_cause_name(mpd_loss_cause cause) {
    static const char *const names[] = {"stale",   "not_new", "shadowed", "absent",
                                        "inlined", "no_line", "coroutine"};
    return (size_t)cause < MPD_COUNT_OF(names) ? names[cause] : NULL;
}

static const mpd_stack *stack_at(const mpd_outcomes *outcomes, size_t row) {
    return &outcomes->profile->tables.entries.items[row]->stack;
}

bool mpd_outcomes_start(mpd_outcomes *outcomes, const mpd_profile *profile,
                        const mpd_presence *presence, const mpd_thresholds *thresholds) {
    size_t count = profile->inventory.contexts;
    *outcomes = (mpd_outcomes){.profile = profile,
                               .presence = presence,
                               .accounts = mpd_new_array(mpd_outcome, count),
                               .claims = mpd_new_array(mpd_claim, count),
                               .count = count};
    for (size_t i = 0; outcomes->accounts && i < count; i++) {
        const mpd_counters *counters = &profile->tables.entries.items[i]->counters;
        outcomes->accounts[i] =
            (mpd_outcome){.bytes = counters->values[MPD_TOTAL_SIZE],
                          .stale_depth = MPD_NONE,
                          .missing = MPD_NONE,
                          .split_depth = MPD_NONE,
                          .is_cold = mpd_classify_counters(counters, thresholds) == MPD_COLD};
    }
    return outcomes->accounts && outcomes->claims;
}

void mpd_outcomes_free(mpd_outcomes *outcomes) {
    free(outcomes->accounts);
    free(outcomes->claims);
}

/* Entries after the contexts repeat one of their stacks. */
static size_t context_of_row(const mpd_outcomes *outcomes, uint32_t row) {
    if (row < outcomes->count)
        return row;
    size_t context;
    MPD_SEARCH(context, 0, outcomes->count - 1,
               mpd_sequence_compare(stack_at(outcomes, context), stack_at(outcomes, row)) < 0);
    return context;
}

void mpd_outcomes_note_other_call(mpd_outcomes *outcomes, const mpd_u32s *rows) {
    for (size_t i = 0; outcomes->count && i < rows->count; i++)
        outcomes->accounts[context_of_row(outcomes, rows->items[i])].starts_at_other_call = true;
}

/* Stops at a function that the modules lack: what lies beyond it cannot be judged. */
void mpd_outcomes_find_stale(mpd_outcomes *outcomes) {
    for (size_t i = 0; i < outcomes->count; i++) {
        mpd_stack_walk walk = mpd_walk_stack(&outcomes->profile->tables, stack_at(outcomes, i));
        uint32_t depth = 0;
        uint32_t location = mpd_next_location(&walk);
        for (; location != MPD_NONE && outcomes->presence->is_present[location]; depth++) {
            uint32_t function = outcomes->profile->tables.locations.items[location].function;
            if (outcomes->presence->functions[function].is_coroutine_part &&
                outcomes->accounts[i].split_depth == MPD_NONE) {
                outcomes->accounts[i].split = location;
                outcomes->accounts[i].split_depth = depth;
            }
            location = mpd_next_location(&walk);
        }
        outcomes->accounts[i].missing = location;
        if (location != MPD_NONE && mpd_presence_is_stale(outcomes->presence, location))
            outcomes->accounts[i].stale_depth = depth;
    }
}

void mpd_outcomes_reset(mpd_outcomes *outcomes) {
    memset(outcomes->claims, 0, outcomes->count * sizeof *outcomes->claims);
    outcomes->entries = 0;
}

static mpd_claim claim_for(const mpd_matched_call *call, const mpd_matched_context *context) {
    mpd_claim claim = {.fit = (uint32_t)call->finding.key.count, .verdict = NOT_HINTED_COLD};
    const mpd_trie *trie = &call->finding.context_set->trie;
    const mpd_trie_node *node = &trie->nodes[trie->items[context->item].node];
    if (call->decision.hint == MPD_HINT_COLD) {
        claim.verdict = HINTED_COLD;
    } else if (call->decision.hint != MPD_HINT_CONTEXT) {
        claim.verdict = node->is_cold ? DROPPED_BY_INLINING : NOT_HINTED_COLD;
    } else if (node->is_cold) {
        claim.verdict = HINTED_COLD;
        claim.reach = node->length;
    } else if (node->discarder != MPD_NONE) {
        /* Only cold entries are left below that node, so its clone is cold for all who use it. */
        claim.verdict = HINTED_COLD;
        claim.reach = trie->nodes[node->discarder].length;
    }
    return claim;
}

void mpd_outcomes_claim(mpd_outcomes *outcomes, const mpd_matched_call *call) {
    outcomes->entries += call->decision.entry_count;
    for (size_t i = 0; outcomes->count && i < call->contexts.count; i++) {
        const mpd_matched_context *context =
            &call->finding.context_set->contexts[call->contexts.first + i];
        mpd_claim *best = &outcomes->claims[context_of_row(outcomes, context->row)];
        mpd_claim claim = claim_for(call, context);
        if (claim.fit > best->fit || (claim.fit == best->fit && claim.verdict > best->verdict))
            *best = claim;
    }
}

/* Calls that the optimizer merged have line 0, and so an offset that no module can have. */
static fate stale_fate(const mpd_outcomes *outcomes, const mpd_outcome *account) {
    uint32_t location = account->missing;
    bool has_line = outcomes->profile->tables.locations.items[location].line_offset <= UINT16_MAX;
    return (fate){false, has_line ? MPD_LOSS_STALE : MPD_LOSS_NO_LINE, location};
}

static fate fate_of(const mpd_outcomes *outcomes, size_t index) {
    const mpd_outcome *account = &outcomes->accounts[index];
    const mpd_claim *claim = &outcomes->claims[index];
    switch (claim->verdict) {
    case HINTED_COLD:
        if (account->split_depth < claim->reach)
            return (fate){false, MPD_LOSS_COROUTINE, account->split};
        return account->stale_depth < claim->reach ? stale_fate(outcomes, account)
                                                   : (fate){.is_hinted_cold = true};
    case NOT_HINTED_COLD:
        return (fate){false, MPD_LOSS_SHADOWED, MPD_NONE};
    case DROPPED_BY_INLINING:
        return (fate){false, MPD_LOSS_INLINED, MPD_NONE};
    case UNCLAIMED:
        break;
    }
    if (account->starts_at_other_call)
        return (fate){false, MPD_LOSS_NOT_NEW, MPD_NONE};
    if (account->split_depth != MPD_NONE)
        return (fate){false, MPD_LOSS_COROUTINE, account->split};
    if (account->stale_depth != MPD_NONE)
        return stale_fate(outcomes, account);
    /* Every frame is there, so the call was inlined into a function whose record lacks it. */
    if (account->missing == MPD_NONE)
        return (fate){false, MPD_LOSS_INLINED, MPD_NONE};
    return (fate){false, MPD_LOSS_ABSENT, account->missing};
}

void mpd_outcomes_sum(const mpd_outcomes *outcomes, mpd_match_totals *totals) {
    *totals = (mpd_match_totals){.entries = outcomes->entries,
                                 .locations_moved = outcomes->presence->moved_positions};
    for (size_t i = 0; i < outcomes->count; i++) {
        uint64_t bytes = outcomes->accounts[i].bytes;
        bool is_cold = outcomes->accounts[i].is_cold;
        fate end = fate_of(outcomes, i);
        bool is_matched =
            end.is_hinted_cold || (end.cause != MPD_LOSS_STALE && end.cause != MPD_LOSS_ABSENT);
        mpd_add_if(true, &totals->bytes, bytes);
        mpd_add_if(is_cold, &totals->cold_bytes, bytes);
        mpd_add_if(is_matched, &totals->matched_bytes, bytes);
        mpd_add_if(is_matched && is_cold, &totals->matched_cold_bytes, bytes);
        mpd_add_if(is_cold && end.is_hinted_cold, &totals->cold_bytes_hinted, bytes);
        mpd_add_if(is_cold && end.is_hinted_cold && outcomes->claims[i].reach,
                   &totals->cold_bytes_needing_cloning, bytes);
        mpd_add_if(!is_cold && end.is_hinted_cold, &totals->not_cold_bytes_hinted_cold, bytes);
        mpd_add_if(is_cold && !end.is_hinted_cold, &totals->cold_bytes_lost[end.cause], bytes);
    }
}

/* A loss's example is the row of its largest context. */
static bool add_loss(const mpd_outcomes *outcomes, uint32_t row, mpd_loss_sums *sums) {
    const mpd_tables *tables = &outcomes->profile->tables;
    fate end = fate_of(outcomes, row);
    if (end.location == MPD_NONE)
        end.location = mpd_first_location(tables, stack_at(outcomes, row));
    if (!outcomes->accounts[row].is_cold || end.is_hinted_cold || end.location == MPD_NONE)
        return true;
    const mpd_location *at = &tables->locations.items[end.location];
    uint32_t position = mpd_locations_at(tables, at->function, at->line_offset, at->column).first;
    return mpd_loss_sums_add(sums, end.cause, position, outcomes->accounts[row].bytes, row);
}

static mpd_status list_loss(const mpd_outcomes *outcomes, const mpd_loss_sum *sum,
                            mpd_losses *losses, mpd_error *err) {
    mpd_user_frame place;
    mpd_loss loss = {
        .cause = (mpd_loss_cause)sum->cause, .contexts = sum->contexts, .bytes = sum->bytes};
    MPD_TRY(mpd_presence_describe_frame(outcomes->presence, sum->position, &place, err));
    loss.function_guid = place.function_guid;
    loss.frame = place.frame;
    MPD_TRY(mpd_presence_describe_site(outcomes->presence, stack_at(outcomes, sum->example),
                                       &loss.site, err));
    MPD_TRY_ALLOC(mpd_vec_push(losses, loss), err);
    return MPD_OK;
}

mpd_status mpd_outcomes_list_losses(const mpd_outcomes *outcomes, mpd_losses *losses,
                                    mpd_error *err) {
    mpd_loss_sums sums = {0};
    mpd_status status = MPD_OK;
    for (uint32_t row = 0; status == MPD_OK && row < outcomes->count; row++)
        status = add_loss(outcomes, row, &sums) ? MPD_OK : mpd_out_of_memory(err);
    mpd_loss_sums_sort(&sums);
    for (size_t i = 0; status == MPD_OK && i < sums.rows.count; i++)
        status = list_loss(outcomes, &sums.rows.items[i], losses, err);
    mpd_loss_sums_free(&sums);
    return status;
}
