#include "summary/moves.h"
#include "summary/stack_keys.h"

#include <string.h>

struct mpd_diff {
    mpd_row_pairs pairs;
    double cold_overlap;
    mpd_arena storage; /* for the sums of contexts that differ only in inline flags */
};

static uint32_t number_frame(void *user, const mpd_frame *frame) {
    mpd_frame_key key = {frame->function, frame->line_offset, frame->column};
    return mpd_intern_add(user, &key, sizeof key);
}

static bool add_row(mpd_diff *diff, mpd_pairing *self, int side, const mpd_tally *tally,
                    const mpd_u32s *key) {
    uint32_t index = mpd_intern_add(&self->stacks, key->items, key->count * sizeof *key->items);
    if (index == MPD_NONE || (index == diff->pairs.count &&
                              !mpd_vec_push(&diff->pairs, (mpd_row_pair){.serial = index})))
        return false;
    const mpd_tally **place = &diff->pairs.items[index].sides[side];
    if (*place) {
        mpd_tally *sum = mpd_arena_copy(&diff->storage, *place, sizeof *sum);
        if (!sum)
            return false;
        mpd_tally_add(sum, tally);
        mpd_tally_finish(sum);
        tally = sum;
    }
    *place = tally;
    return true;
}

static bool add_side(mpd_diff *diff, mpd_pairing *self, int side, const mpd_ranking *ranking) {
    mpd_stack_keys speller = {.ranking = ranking, .number = number_frame, .user = &self->frames};
    bool ok = true;
    for (size_t i = 0; ok && i < ranking->tallies.count; i++) {
        const mpd_tally *tally = &ranking->tallies.items[i];
        ok = mpd_stack_keys_make(&speller, &tally->row) &&
             add_row(diff, self, side, tally, &speller.key);
    }
    mpd_stack_keys_free(&speller);
    return ok;
}

static void judge(mpd_row_pair *pair) {
    const mpd_rank_row *before = pair->sides[MPD_BEFORE] ? &pair->sides[MPD_BEFORE]->row : NULL;
    const mpd_rank_row *after = pair->sides[MPD_AFTER] ? &pair->sides[MPD_AFTER]->row : NULL;
    uint64_t old_bytes = before ? before->bytes : 0, new_bytes = after ? after->bytes : 0;
    mpd_change_kind kind = old_bytes == new_bytes ? MPD_UNCHANGED : MPD_CHANGED_BYTES;
    if (!before || !after)
        kind = after ? MPD_APPEARED : MPD_VANISHED;
    else if (before->main_class != after->main_class)
        kind = MPD_CHANGED_CLASS;
    pair->change = (mpd_change){kind, before, after, pair->change.moved};
    pair->stake = MPD_MAX(old_bytes, new_bytes);
    if (kind == MPD_CHANGED_BYTES)
        pair->stake -= MPD_MIN(old_bytes, new_bytes);
}

static int compare_pairs(const void *left, const void *right) {
    const mpd_row_pair *a = left, *b = right;
    if (a->change.kind != b->change.kind)
        return MPD_ORDER(a->change.kind, b->change.kind);
    return a->stake != b->stake ? MPD_ORDER(b->stake, a->stake) : MPD_ORDER(a->serial, b->serial);
}

/* Shares are put over one denominator, so that equal profiles give exactly 1. */
static double cold_overlap(const mpd_diff *diff, uint64_t old_total, uint64_t new_total) {
    if (!old_total || !new_total)
        return old_total == new_total;
    mpd_u128 whole = (mpd_u128)old_total * new_total, shared = 0;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const mpd_change *change = &diff->pairs.items[i].change;
        if (!change->before || !change->after)
            continue;
        mpd_u128 old_share = (mpd_u128)change->before->cold_bytes * new_total;
        mpd_u128 new_share = (mpd_u128)change->after->cold_bytes * old_total;
        mpd_u128 share = MPD_MIN(old_share, new_share);
        shared += MPD_MIN(share, whole - shared); /* the totals may have saturated */
    }
    return (double)shared / (double)whole;
}

static bool is_comparable(const mpd_ranking *ranking) {
    return !ranking->cumulative && ranking->tallies.count == ranking->row_count;
}

static mpd_status compare(const mpd_ranking *before, const mpd_ranking *after, bool pair_moved,
                          mpd_diff **out, mpd_error *err) {
    *out = NULL;
    if (before->grouping != after->grouping || !is_comparable(before) || !is_comparable(after))
        return mpd_fail(err, MPD_E_MISUSE,
                        "only whole, flat rankings with the same grouping can be compared");
    mpd_diff *diff = mpd_new_array(mpd_diff, 1);
    MPD_TRY_ALLOC(diff, err);
    mpd_pairing self = {.pairs = &diff->pairs};
    bool paired = add_side(diff, &self, MPD_BEFORE, before) &&
                  add_side(diff, &self, MPD_AFTER, after) &&
                  (!pair_moved || mpd_pair_moved_rows(&self));
    mpd_intern_free(&self.frames);
    mpd_intern_free(&self.stacks);
    if (!paired) {
        mpd_diff_free(diff);
        return mpd_out_of_memory(err);
    }
    for (size_t i = 0; i < diff->pairs.count; i++)
        judge(&diff->pairs.items[i]);
    mpd_sort(diff->pairs.items, diff->pairs.count, sizeof(mpd_row_pair), compare_pairs);
    diff->cold_overlap =
        cold_overlap(diff, before->total.row.cold_bytes, after->total.row.cold_bytes);
    *out = diff;
    return MPD_OK;
}

mpd_status mpd_ranking_diff(const mpd_ranking *before, const mpd_ranking *after, mpd_diff **out,
                            mpd_error *err) {
    return compare(before, after, false, out, err);
}

static bool is_same_build(const mpd_inventory *a, const mpd_inventory *b) {
    bool same = a->build_id_count && a->build_id_count == b->build_id_count;
    for (size_t i = 0; same && i < a->build_id_count; i++)
        same = strcmp(a->build_ids[i], b->build_ids[i]) == 0;
    return same;
}

mpd_status mpd_ranking_diff_edited(const mpd_ranking *before, const mpd_ranking *after,
                                   mpd_diff **out, mpd_error *err) {
    bool same_build = is_same_build(&before->profile->inventory, &after->profile->inventory);
    return compare(before, after, !same_build, out, err);
}

void mpd_diff_free(mpd_diff *diff) {
    if (!diff)
        return;
    free(diff->pairs.items);
    mpd_arena_free(&diff->storage);
    free(diff);
}

const mpd_change *mpd_diff_change(const mpd_diff *diff, size_t index) {
    return index < diff->pairs.count ? &diff->pairs.items[index].change : NULL;
}

double mpd_diff_cold_overlap(const mpd_diff *diff) {
    return diff->cold_overlap;
}
