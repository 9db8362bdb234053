#include "matcher/losses.h"

#include "base/sort.h"

bool mpd_loss_sums_add(mpd_loss_sums *sums, uint32_t cause, uint32_t position, uint64_t bytes,
                       uint32_t example) {
    uint32_t *index = mpd_map_at(&sums->by_position_and_cause, mpd_pair(position, cause));
    if (!index)
        return false;
    if (*index == MPD_NONE) {
        if (!mpd_vec_push(&sums->rows, (mpd_loss_sum){.cause = cause, .position = position}))
            return false;
        *index = (uint32_t)sums->rows.count - 1;
    }
    mpd_loss_sum *sum = &sums->rows.items[*index];
    sum->contexts++;
    sum->bytes = mpd_add_saturating(sum->bytes, bytes);
    if (bytes >= sum->largest_bytes) {
        sum->largest_bytes = bytes;
        sum->example = example;
    }
    return true;
}

static int compare_sums(const void *left, const void *right) {
    const mpd_loss_sum *a = left, *b = right;
    if (a->bytes != b->bytes)
        return MPD_ORDER(b->bytes, a->bytes);
    return MPD_ORDER(mpd_pair(a->cause, a->position), mpd_pair(b->cause, b->position));
}

void mpd_loss_sums_sort(mpd_loss_sums *sums) {
    mpd_sort(sums->rows.items, sums->rows.count, sizeof(mpd_loss_sum), compare_sums);
}

void mpd_loss_sums_free(mpd_loss_sums *sums) {
    free(sums->rows.items);
    mpd_map_free(&sums->by_position_and_cause);
}
