#include "tools/page/sides.h"

static const struct {
    const char *key;
    mpd_rank_order order;
    mpd_counter counter;
} sums[SUM_COUNT] = {
    [SUM_CONTEXTS] = {.key = "contexts"},
    [SUM_ALLOCATIONS] = {.key = "allocations", .order = MPD_BY_ALLOCATIONS},
    [SUM_BYTES] = {.key = "bytes", .order = MPD_BY_BYTES},
    [SUM_PEAK] = {"peak", MPD_BY_PEAK, MPD_PEAK_BYTES},
    [SUM_LIVE] = {"live", MPD_BY_LIVE, MPD_LIVE_BYTES},
    [SUM_HELD] = {"held", MPD_BY_HELD, MPD_HELD_BYTES},
};

const char *sum_key(page_sum which) {
    return sums[which].key;
}

uint64_t row_sum(const mpd_rank_row *row, page_sum which) {
    return which == SUM_CONTEXTS ? row->contexts : mpd_rank_row_sum(row, sums[which].order);
}

page_sum sum_of_figure(mpd_rank_order figure) {
    page_sum which = SUM_COUNT - 1;
    while (which > SUM_BYTES && sums[which].order != figure)
        which--;
    return which;
}

mpd_certainty sum_certainty(const view *side, page_sum which) {
    return which <= SUM_BYTES ? MPD_MEASURED
                              : mpd_profile_certainty(side->profile, sums[which].counter);
}

bool sides_know(const page_sides *self, page_sum which) {
    bool known = true;
    for (int side = 0; side < self->count; side++)
        known &= sum_certainty(self->views[side], which) != MPD_UNKNOWN;
    return known;
}

bool sides_have_classes(const page_sides *self) {
    bool known = true;
    for (int side = 0; side < self->count; side++)
        known &= self->views[side]->has_classes;
    return known;
}
