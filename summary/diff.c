#include "base/sized_options.h"
#include "summary/instances.h"
#include "summary/moves.h"
#include "summary/parts.h"

#include <math.h>
#include <string.h>

enum {
    KIND_COUNT = MPD_UNCHANGED + 1
};

struct mpd_diff {
    mpd_row_pairs pairs; /* which own their rows */
    uint64_t counts[KIND_COUNT][2];
    double cold_overlap;
};

/* The largest changes so far of one kind, moved or not. */
typedef struct leaders {
    mpd_row_pairs pairs;
    bool was_cut; /* so a change must beat the one at the limit */
} leaders;

typedef struct comparer {
    mpd_diff *diff;
    mpd_diff_options options;
    mpd_pairing pairing;
    leaders kept[KIND_COUNT][2];
    uint64_t cold_totals[MPD_SIDES];
    bool lacks_classes;
    mpd_u128 shared_cold; /* over the product of the totals, so equal profiles give exactly 1 */
} comparer;

static void point_at_rows(mpd_row_pair *pair) {
    pair->change.before = pair->sides[MPD_BEFORE] ? &pair->sides[MPD_BEFORE]->row : NULL;
    pair->change.after = pair->sides[MPD_AFTER] ? &pair->sides[MPD_AFTER]->row : NULL;
}

static void judge(const comparer *self, mpd_row_pair *pair) {
    mpd_rank_order by = self->options.order;
    point_at_rows(pair);
    const mpd_rank_row *before = pair->change.before, *after = pair->change.after;
    uint64_t old_sum = before ? mpd_rank_row_sum(before, by) : 0;
    uint64_t new_sum = after ? mpd_rank_row_sum(after, by) : 0;
    mpd_change_kind kind = old_sum == new_sum ? MPD_UNCHANGED : MPD_CHANGED_BYTES;
    if (!before || !after)
        kind = after ? MPD_APPEARED : MPD_VANISHED;
    else if (before->main_class != after->main_class && !self->lacks_classes)
        kind = MPD_CHANGED_CLASS;
    pair->change.kind = kind;
    pair->stake = MPD_MAX(old_sum, new_sum);
    if (kind == MPD_CHANGED_BYTES)
        pair->stake -= MPD_MIN(old_sum, new_sum);
}

static int compare_pairs(const void *left, const void *right) {
    const mpd_row_pair *a = left, *b = right;
    if (a->change.kind != b->change.kind)
        return MPD_ORDER(a->change.kind, b->change.kind);
    int side = a->change.kind == MPD_APPEARED ? MPD_AFTER : MPD_BEFORE;
    return a->stake != b->stake ? MPD_ORDER(b->stake, a->stake)
                                : mpd_compare_ranks(a->sides[side], b->sides[side]);
}

static mpd_u128 whole_of_cold(const comparer *self) {
    return (mpd_u128)self->cold_totals[MPD_BEFORE] * self->cold_totals[MPD_AFTER];
}

static void share_cold_bytes(comparer *self, const mpd_row_pair *pair) {
    const mpd_row_sums *before = pair->sides[MPD_BEFORE], *after = pair->sides[MPD_AFTER];
    if (!before || !after)
        return;
    mpd_u128 old_share = (mpd_u128)before->row.cold_bytes * self->cold_totals[MPD_AFTER];
    mpd_u128 new_share = (mpd_u128)after->row.cold_bytes * self->cold_totals[MPD_BEFORE];
    mpd_u128 share = MPD_MIN(old_share, new_share);
    mpd_u128 left = whole_of_cold(self) - self->shared_cold; /* the totals may have saturated */
    self->shared_cold += MPD_MIN(share, left);
}

static bool has_class(const mpd_row_sums *side, uint32_t classes) {
    return side && !side->lacks_class && classes >> side->row.main_class & 1;
}

static bool is_admitted(const mpd_diff_options *options, const mpd_row_pair *pair) {
    /* A stake of 0 means that neither side has any of the figure. */
    if (options->order >= MPD_BY_PEAK && pair->stake == 0)
        return false;
    return !options->classes || has_class(pair->sides[MPD_BEFORE], options->classes) ||
           has_class(pair->sides[MPD_AFTER], options->classes);
}

/* One allocation holds the row, its histogram and its calls. */
static mpd_row_sums *copy_row(const mpd_row_sums *from) {
    size_t histogram_size = from->row.histogram_size * sizeof *from->row.histogram;
    size_t calls_size = from->row.call_count * sizeof *from->row.calls;
    mpd_row_sums *copy = malloc(sizeof *copy + histogram_size + calls_size);
    if (!copy)
        return NULL;
    *copy = *from;
    uint8_t *rest = (uint8_t *)(copy + 1);
    if (histogram_size)
        copy->row.histogram = memcpy(rest, from->row.histogram, histogram_size);
    copy->row.calls =
        calls_size ? memcpy(rest + histogram_size, from->row.calls, calls_size) : NULL;
    return copy;
}

static void cut_to(mpd_row_pairs *pairs, size_t count) {
    for (; pairs->count > count; pairs->count--) {
        for (int side = 0; side < MPD_SIDES; side++)
            free((void *)pairs->items[pairs->count - 1].sides[side]);
    }
}

static void sort_and_cut(mpd_row_pairs *pairs, size_t limit) {
    mpd_sort(pairs->items, pairs->count, sizeof *pairs->items, compare_pairs);
    if (limit)
        cut_to(pairs, limit);
}

static bool keep(leaders *kept, const mpd_row_pair *pair, size_t limit) {
    mpd_row_pairs *pairs = &kept->pairs;
    if (mpd_is_time_to_cut(pairs->count, limit)) {
        sort_and_cut(pairs, limit);
        kept->was_cut = true;
    }
    if (kept->was_cut && compare_pairs(pair, &pairs->items[limit - 1]) > 0)
        return true;
    if (!mpd_vec_push(pairs, (mpd_row_pair){.change = pair->change, .stake = pair->stake}))
        return false;
    mpd_row_pair *own = &pairs->items[pairs->count - 1];
    for (int side = 0; side < MPD_SIDES; side++) {
        if (pair->sides[side] && !(own->sides[side] = copy_row(pair->sides[side])))
            return false;
    }
    point_at_rows(own);
    return true;
}

static bool take_row(void *user, int side, const mpd_row_sums *summed) {
    return mpd_pairing_add(&((comparer *)user)->pairing, side, summed);
}

static bool end_part(void *user) {
    comparer *self = user;
    if (self->options.pair_moved && !mpd_pair_moved_rows(&self->pairing))
        return false;
    for (size_t i = 0; i < self->pairing.pairs.count; i++)
        share_cold_bytes(self, &self->pairing.pairs.items[i]);
    if (self->options.join_instances && !mpd_join_paired_instances(&self->pairing))
        return false;
    for (size_t i = 0; i < self->pairing.pairs.count; i++) {
        mpd_row_pair *pair = &self->pairing.pairs.items[i];
        const mpd_change *change = &pair->change;
        judge(self, pair);
        if (!is_admitted(&self->options, pair))
            continue;
        self->diff->counts[change->kind][change->moved]++;
        if (self->options.visit)
            self->options.visit(self->options.user, change);
        if (!keep(&self->kept[change->kind][change->moved], pair, self->options.limit))
            return false;
    }
    mpd_pairing_clear(&self->pairing);
    return true;
}

static bool is_whole(const mpd_ranking *ranking) {
    return ranking->rows.count == ranking->row_count;
}

static mpd_status pair_up(comparer *self, const mpd_ranking *const *rankings, mpd_error *err) {
    if (!is_whole(rankings[MPD_BEFORE]) || !is_whole(rankings[MPD_AFTER]))
        return mpd_each_part(rankings, self->options.pair_moved, take_row, end_part, self, err);
    for (int side = 0; side < MPD_SIDES; side++) {
        for (size_t i = 0; i < rankings[side]->rows.count; i++)
            MPD_TRY_ALLOC(take_row(self, side, &rankings[side]->rows.items[i]), err);
    }
    MPD_TRY_ALLOC(end_part(self), err);
    return MPD_OK;
}

static double cold_overlap(const comparer *self) {
    if (self->lacks_classes)
        return NAN;
    mpd_u128 whole = whole_of_cold(self);
    return whole ? (double)self->shared_cold / (double)whole
                 : self->cold_totals[MPD_BEFORE] == self->cold_totals[MPD_AFTER];
}

/* Moves the leaders into the diff, or frees them if something has failed. */
static mpd_status gather(comparer *self, mpd_status status, mpd_error *err) {
    for (int i = 0; i < KIND_COUNT * 2; i++) {
        mpd_row_pairs *pairs = &self->kept[i / 2][i % 2].pairs;
        if (status == MPD_OK && self->options.limit)
            sort_and_cut(pairs, self->options.limit);
        if (status == MPD_OK && !mpd_vec_append(&self->diff->pairs, pairs->items, pairs->count))
            status = mpd_out_of_memory(err);
        if (status != MPD_OK)
            cut_to(pairs, 0);
        free(pairs->items);
    }
    sort_and_cut(&self->diff->pairs, 0);
    self->diff->cold_overlap = cold_overlap(self);
    return status;
}

static mpd_status not_comparable(mpd_error *err) {
    return mpd_fail(err, MPD_E_MISUSE,
                    "only whole, flat rankings with the same grouping can be compared");
}

static bool is_comparable(const mpd_ranking *ranking) {
    return !ranking->options.cumulative && !ranking->options.join_instances &&
           (is_whole(ranking) || ranking->options.grouping == MPD_GROUP_CONTEXTS);
}

mpd_status mpd_ranking_compare(const mpd_ranking *before, const mpd_ranking *after,
                               const mpd_diff_options *options, mpd_diff **out, mpd_error *err) {
    *out = NULL;
    comparer self = {.options = MPD_DIFF_OPTIONS_INIT,
                     .cold_totals = {before->total.row.cold_bytes, after->total.row.cold_bytes},
                     .lacks_classes = !mpd_profile_has_classes(before->profile) ||
                                      !mpd_profile_has_classes(after->profile)};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    if (!mpd_order_is_sum(self.options.order))
        return mpd_fail(err, MPD_E_MISUSE, "only a figure that adds up can be compared");
    if (before->options.grouping != after->options.grouping || !is_comparable(before) ||
        !is_comparable(after))
        return not_comparable(err);
    if (self.options.join_instances) {
        MPD_TRY(mpd_profile_need_section(before->profile, MPD_SECTION_PLACES, err));
        MPD_TRY(mpd_profile_need_section(after->profile, MPD_SECTION_PLACES, err));
    }
    self.diff = mpd_new_array(mpd_diff, 1);
    MPD_TRY_ALLOC(self.diff, err);

    const mpd_ranking *const rankings[] = {before, after};
    mpd_pairing_start(&self.pairing, rankings);
    mpd_status status = pair_up(&self, rankings, err);
    mpd_pairing_free(&self.pairing);
    status = gather(&self, status, err);
    if (status == MPD_OK)
        *out = self.diff;
    else
        mpd_diff_free(self.diff);
    return status;
}

mpd_status mpd_ranking_diff(const mpd_ranking *before, const mpd_ranking *after, mpd_diff **out,
                            mpd_error *err) {
    *out = NULL;
    return is_whole(before) && is_whole(after) ? mpd_ranking_compare(before, after, NULL, out, err)
                                               : not_comparable(err);
}

void mpd_diff_free(mpd_diff *diff) {
    if (!diff)
        return;
    cut_to(&diff->pairs, 0);
    free(diff->pairs.items);
    free(diff);
}

const mpd_change *mpd_diff_change(const mpd_diff *diff, size_t index) {
    return index < diff->pairs.count ? &diff->pairs.items[index].change : NULL;
}

uint64_t mpd_diff_count(const mpd_diff *diff, mpd_change_kind kind, bool moved) {
    return (unsigned)kind < KIND_COUNT ? diff->counts[kind][moved] : 0;
}

double mpd_diff_cold_overlap(const mpd_diff *diff) {
    return diff->cold_overlap;
}
