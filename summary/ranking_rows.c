/* Reading a finished ranking. */
#include "summary/ranking.h"

#include <math.h>

static mpd_class class_with_most_bytes(const mpd_rank_row *row) {
    uint64_t hinted = mpd_add_saturating(row->cold_bytes, row->hot_bytes);
    uint64_t warm = row->bytes - MPD_MIN(row->bytes, hinted);
    if (row->cold_bytes > MPD_MAX(warm, row->hot_bytes))
        return MPD_COLD;
    return row->hot_bytes > warm ? MPD_HOT : MPD_WARM;
}

void mpd_row_sums_finish(mpd_row_sums *summed) {
    mpd_rank_row *row = &summed->row;
    uint64_t counters[MPD_COUNTER_COUNT] = {
        [MPD_ALLOC_COUNT] = row->allocations,
        [MPD_TOTAL_LIFETIME] = summed->total_lifetime,
        [MPD_TOTAL_LIFETIME_ACCESS_DENSITY] = summed->total_density,
    };
    mpd_context sums = {.counters = counters};
    row->lifetime_ms = mpd_context_lifetime_ms(&sums);
    row->density = summed->lacks_class ? NAN : mpd_context_density(&sums);
    if (row->bytes)
        row->main_class = class_with_most_bytes(row);
}

uint64_t mpd_rank_row_sum(const mpd_rank_row *row, mpd_rank_order which) {
    const uint64_t sums[] = {[MPD_BY_BYTES] = row->bytes,
                             [MPD_BY_ALLOCATIONS] = row->allocations,
                             [MPD_BY_PEAK] = row->usage.peak_bytes,
                             [MPD_BY_LIVE] = row->usage.live_bytes,
                             [MPD_BY_HELD] = row->usage.held_bytes};
    return (unsigned)which < MPD_COUNT_OF(sums) ? sums[which] : 0;
}

const mpd_rank_row *mpd_ranking_row(const mpd_ranking *ranking, size_t index) {
    return index < ranking->rows.count ? &ranking->rows.items[index].row : NULL;
}

size_t mpd_ranking_row_count(const mpd_ranking *ranking) {
    return ranking->row_count;
}

const mpd_rank_row *mpd_ranking_total(const mpd_ranking *ranking) {
    return &ranking->total.row;
}

size_t mpd_ranking_call_count(const mpd_ranking *ranking) {
    return ranking->profile->tables.chains.count;
}

const mpd_frame *mpd_ranking_call(const mpd_ranking *ranking, uint32_t call, size_t *frame_count) {
    const mpd_tables *tables = &ranking->profile->tables;
    const mpd_frame *frames = call < tables->chains.count ? ranking->chains[call].frames : NULL;
    *frame_count = frames ? tables->chains.items[call].count : 0;
    return frames;
}
