/* A path is known by its number of edits and by how many of them skip an item of A; the others skip
 * one of B. Paths that skip more items than a list has can never arrive first and are left out, so
 * the work is bounded by the product of the lengths. One bit records where each path came from. */
#include "matcher/salvage/align.h"

#include "base/map.h"

#define MAX_PATHS ((size_t)1 << 31)

typedef struct alignment {
    const mpd_u64s *a, *b;
    size_t *reached; /* by skips in A: the index into A of the latest path */
    mpd_u64s skipped_a;
    size_t path_count;
} alignment;

static size_t fewest_skips(const alignment *self, size_t edits) {
    return edits > self->b->count ? edits - self->b->count : 0;
}

static size_t most_skips(const alignment *self, size_t edits) {
    return MPD_MIN(edits, self->a->count);
}

static size_t equal_run(const alignment *self, size_t x, size_t y) {
    size_t length = 0;
    while (x + length < self->a->count && y + length < self->b->count &&
           self->a->items[x + length] == self->b->items[y + length])
        length++;
    return length;
}

static bool record_path(alignment *self, bool skipped_a) {
    if (self->path_count % 64 == 0 && !mpd_vec_push(&self->skipped_a, 0))
        return false;
    self->skipped_a.items[self->path_count / 64] |= (uint64_t)skipped_a << self->path_count % 64;
    self->path_count++;
    return true;
}

/* Makes the paths with this many edits, most skips first. Sets `arrived` to the skips of the one
 * that ends both lists, if there is one. */
static bool extend_paths(alignment *self, size_t edits, size_t *arrived) {
    size_t *reached = self->reached;
    for (size_t skips = most_skips(self, edits) + 1; skips-- > fewest_skips(self, edits);) {
        bool skips_a = skips > 0 && (skips == edits || reached[skips - 1] >= reached[skips]);
        size_t x = skips_a ? reached[skips - 1] + 1 : reached[skips];
        size_t y = x + edits - 2 * skips;
        size_t run = equal_run(self, x, y);
        reached[skips] = x + run;
        if (x + run >= self->a->count && y + run >= self->b->count)
            *arrived = skips;
        if (!record_path(self, skips_a))
            return false;
    }
    return true;
}

/* Traces the winning path back to learn its edits, then replays it. */
static bool pair_up(const alignment *self, size_t edits, size_t skips, uint32_t *partners) {
    bool *skipped_a = mpd_new_array(bool, edits + 1);
    if (!skipped_a)
        return false;
    size_t first_path = self->path_count;
    for (size_t step = edits; step > 0; step--) {
        first_path -= most_skips(self, step) + 1 - fewest_skips(self, step);
        size_t path = first_path + most_skips(self, step) - skips;
        skipped_a[step - 1] = self->skipped_a.items[path / 64] >> path % 64 & 1;
        skips -= skipped_a[step - 1];
    }
    for (size_t step = 0, x = 0, y = 0; step <= edits; step++) {
        for (size_t run = equal_run(self, x, y); run > 0; run--)
            partners[x++] = (uint32_t)y++;
        x += skipped_a[step];
        y += !skipped_a[step];
    }
    free(skipped_a);
    return true;
}

static mpd_status search(alignment *self, uint32_t *partners, mpd_error *err) {
    for (size_t edits = 0;; edits++) {
        if (self->path_count > MAX_PATHS)
            return mpd_fail(
                err, MPD_E_LIMIT,
                "cannot salvage a function with %zu calls in the profile and %zu in the "
                "module: they differ too much",
                self->a->count, self->b->count);
        size_t arrived = SIZE_MAX;
        MPD_TRY_ALLOC(extend_paths(self, edits, &arrived), err);
        if (arrived != SIZE_MAX)
            return pair_up(self, edits, arrived, partners) ? MPD_OK : mpd_out_of_memory(err);
    }
}

mpd_status mpd_align(const mpd_u64s *a, const mpd_u64s *b, mpd_u32s *partners, mpd_error *err) {
    partners->count = 0;
    for (size_t i = 0; i < a->count; i++)
        MPD_TRY_ALLOC(mpd_vec_push(partners, MPD_NONE), err);
    alignment self = {.a = a, .b = b, .reached = mpd_new_array(size_t, a->count + 1)};
    MPD_TRY_ALLOC(self.reached, err);
    mpd_status status = search(&self, partners->items, err);
    free(self.reached);
    free(self.skipped_a.items);
    return status;
}
