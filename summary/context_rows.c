#include "summary/context_rows.h"

#include "summary/summary.h"

#include <math.h>
#include <string.h>

void mpd_row_sums_start(mpd_row_sums *summed, const mpd_context_sums *sums) {
    mpd_class class = sums->has_class ? sums->class : MPD_WARM;
    *summed = (mpd_row_sums){.row = {.contexts = 1,
                                     .allocations = sums->allocations,
                                     .bytes = sums->bytes,
                                     .cold_bytes = class == MPD_COLD ? sums->bytes : 0,
                                     .hot_bytes = class == MPD_HOT ? sums->bytes : 0,
                                     .main_class = class,
                                     .usage = sums->usage},
                             .total_lifetime = sums->lifetime,
                             .total_density = sums->density,
                             .lacks_class = !sums->has_class};
    mpd_row_sums_finish(summed);
}

bool mpd_row_sums_of_counters(mpd_row_sums *summed, const mpd_ranking *ranking,
                              const mpd_counters *counters) {
    const mpd_rank_options *options = &ranking->options;
    const uint64_t *values = counters->values;
    mpd_context_sums sums = {
        .allocations = values[MPD_ALLOC_COUNT],
        .bytes = values[MPD_TOTAL_SIZE],
        .lifetime = values[MPD_TOTAL_LIFETIME],
        .density = values[MPD_TOTAL_LIFETIME_ACCESS_DENSITY],
        .usage = {values[MPD_PEAK_BYTES], values[MPD_LIVE_BYTES], values[MPD_HELD_BYTES]},
        .class = mpd_classify_counters(counters, &ranking->thresholds),
        .has_class = mpd_profile_has_classes(ranking->profile)};
    mpd_row_sums_start(summed, &sums);
    if (options->never_accessed &&
        (!sums.has_class || !(counters->present & MPD_COUNTER_BIT(MPD_TOTAL_ACCESS_COUNT)) ||
         values[MPD_TOTAL_ACCESS_COUNT]))
        return false;
    if (options->shorter_than_ms && (!(counters->present & MPD_COUNTER_BIT(MPD_TOTAL_LIFETIME)) ||
                                     !(summed->row.lifetime_ms < (float)options->shorter_than_ms)))
        return false;
    return !options->classes || (sums.has_class && options->classes >> sums.class & 1);
}

mpd_site_place mpd_find_site(const mpd_ranking *ranking, const mpd_stack *stack) {
    mpd_site_place place = {.chain = MPD_NONE, .distance = UINT8_MAX};
    size_t depth = 0;
    for (uint32_t i = 0; i < stack->count; i++) {
        uint32_t chain = stack->items[i];
        const mpd_chain_facts *facts = &ranking->chains[chain];
        if (facts->frames && facts->distance < place.distance)
            place = (mpd_site_place){chain, depth + facts->site, facts->distance, place.marks};
        place.marks |= facts->marks;
        depth += ranking->profile->tables.chains.items[chain].count;
    }
    return place;
}

bool mpd_stack_passes(const mpd_ranking *ranking, const mpd_stack *stack,
                      const mpd_site_place *place) {
    bool type_is_rejected = stack->count ? ranking->chains[stack->items[0]].type_is_rejected
                                         : ranking->unknown_type_is_rejected;
    return !type_is_rejected && !(place->marks & MPD_MARK_IGNORED) &&
           (!ranking->options.focused_only || place->marks & MPD_MARK_FOCUSED);
}

/* Where frames are missing beneath the site, it is only a caller of the code that allocates. */
static void note_missing_frames(mpd_leaf *leaf, const mpd_leaves *leaves, const mpd_stack *stack,
                                uint32_t site_chain) {
    for (uint32_t i = 1; !leaf->is_indirect && stack->items[i - 1] != site_chain; i++) {
        const mpd_missing_frames *missing =
            mpd_leaves_missing_between(leaves, stack->items[i - 1], stack->items[i]);
        if (missing) {
            leaf->is_indirect = true;
            leaf->module = missing->module;
            leaf->symbol = *missing->symbol ? missing->symbol : NULL;
        }
    }
}

void mpd_row_sums_place(mpd_row_sums *summed, const mpd_ranking *ranking, const mpd_stack *stack,
                        const mpd_site_place *place) {
    const mpd_leaves *leaves = &ranking->profile->tables.leaves;
    mpd_rank_row *row = &summed->row;
    row->leaf =
        stack->count ? ranking->chains[stack->items[0]].leaf : mpd_leaf_of_chain(leaves, MPD_NONE);
    row->leaf.is_cut =
        stack->count && mpd_leaves_has_cut(leaves, stack->items[stack->count - 1], stack->count);
    if (place->chain == MPD_NONE)
        return;
    const mpd_chain_facts *facts = &ranking->chains[place->chain];
    row->site = facts->frames[facts->site];
    row->site_depth = place->depth;
    if (leaves->missing.count)
        note_missing_frames(&row->leaf, leaves, stack, place->chain);
}

/* The bits of floats that are not negative sort as the floats do. */
static uint64_t key_of_average(float average) {
    uint32_t bits = 0;
    if (isfinite(average))
        memcpy(&bits, &average, sizeof bits);
    return bits;
}

void mpd_row_sums_set_key(mpd_row_sums *summed, const mpd_rank_options *options) {
    const mpd_rank_row *row = &summed->row;
    uint64_t key = mpd_rank_row_sum(row, options->order);
    if (!mpd_order_is_sum(options->order))
        key = key_of_average(options->order == MPD_BY_LIFETIME ? row->lifetime_ms : row->density);
    summed->key = options->ascending ? ~key : key;
}
