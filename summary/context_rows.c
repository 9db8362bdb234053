#include "summary/context_rows.h"

#include "summary/summary.h"

#include <math.h>
#include <string.h>

void mpd_row_sums_start(mpd_row_sums *summed, mpd_context_sums sums, mpd_class class) {
    *summed = (mpd_row_sums){.row = {.contexts = 1,
                                     .allocations = sums.allocations,
                                     .bytes = sums.bytes,
                                     .cold_bytes = class == MPD_COLD ? sums.bytes : 0,
                                     .hot_bytes = class == MPD_HOT ? sums.bytes : 0,
                                     .main_class = class},
                             .total_lifetime = sums.lifetime,
                             .total_density = sums.density};
    mpd_row_sums_finish(summed);
}

bool mpd_row_sums_of_counters(mpd_row_sums *summed, const mpd_ranking *ranking,
                              const mpd_counters *counters) {
    const mpd_rank_options *options = &ranking->options;
    const uint64_t *values = counters->values;
    mpd_context_sums sums = {values[MPD_ALLOC_COUNT], values[MPD_TOTAL_SIZE],
                             values[MPD_TOTAL_LIFETIME], values[MPD_TOTAL_LIFETIME_ACCESS_DENSITY]};
    mpd_row_sums_start(summed, sums, mpd_classify_counters(counters, &ranking->thresholds));
    if (options->never_accessed &&
        (!(counters->present & MPD_COUNTER_BIT(MPD_TOTAL_ACCESS_COUNT)) ||
         values[MPD_TOTAL_ACCESS_COUNT]))
        return false;
    if (options->shorter_than_ms && (!(counters->present & MPD_COUNTER_BIT(MPD_TOTAL_LIFETIME)) ||
                                     !(summed->row.lifetime_ms < (float)options->shorter_than_ms)))
        return false;
    return !options->classes || options->classes >> summed->row.main_class & 1;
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

bool mpd_marks_pass(const mpd_ranking *ranking, uint8_t marks) {
    return !(marks & MPD_MARK_IGNORED) &&
           (!ranking->options.focused_only || marks & MPD_MARK_FOCUSED);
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
    const uint64_t keys[] = {[MPD_BY_BYTES] = row->bytes,
                             [MPD_BY_ALLOCATIONS] = row->allocations,
                             [MPD_BY_LIFETIME] = key_of_average(row->lifetime_ms),
                             [MPD_BY_DENSITY] = key_of_average(row->density)};
    summed->key = options->ascending ? ~keys[options->order] : keys[options->order];
}
