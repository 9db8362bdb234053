#include "merge/ranges.h"

#include "base/parallel.h"

typedef struct splitter {
    const mpd_term *terms;
    size_t count;
    unsigned range_count;
    mpd_stack bounds[MPD_MAX_THREADS]; /* the least stack of each range */
    mpd_sum_fn *visit;
    void *const *users;
} splitter;

/* Copies the first stack at one of a cursor's stops. */
static mpd_status stack_at(const mpd_entry_cursor *cursor, size_t stop, mpd_arena *storage,
                           mpd_stack *out, mpd_error *err) {
    mpd_entry_cursor *copy = cursor->copy_at(cursor, stop);
    MPD_TRY_ALLOC(copy, err);
    const mpd_entry *entry = NULL;
    mpd_status status = copy->next(copy, &entry, err);
    const mpd_entry *kept = entry ? mpd_entry_copy(entry, storage) : NULL;
    copy->free(copy);
    MPD_TRY(status);
    MPD_TRY_ALLOC(kept, err);
    *out = kept->stack;
    return MPD_OK;
}

/* A copy of the cursor from the last stop that lies before the stack, or else from the first. */
static mpd_status copy_before(const mpd_entry_cursor *cursor, const mpd_stack *stack,
                              mpd_arena *storage, mpd_entry_cursor **out, mpd_error *err) {
    size_t low = 0;
    for (size_t high = stack->count ? cursor->stop_count : 0; low + 1 < high;) {
        size_t middle = low + (high - low) / 2;
        mpd_stack found;
        MPD_TRY(stack_at(cursor, middle, storage, &found, err));
        *(mpd_sequence_compare(&found, stack) < 0 ? &low : &high) = middle;
    }
    *out = cursor->copy_at(cursor, low);
    MPD_TRY_ALLOC(*out, err);
    return MPD_OK;
}

static mpd_status sum_range(void *user, size_t range, unsigned worker, mpd_error *err) {
    (void)worker;
    const splitter *self = user;
    const mpd_stack *from = &self->bounds[range];
    mpd_term *copies = mpd_new_array(mpd_term, self->count);
    MPD_TRY_ALLOC(copies, err);
    mpd_arena storage = {0};
    mpd_status status = MPD_OK;
    for (size_t i = 0; status == MPD_OK && i < self->count; i++) {
        copies[i].weight = self->terms[i].weight;
        status = copy_before(self->terms[i].cursor, from, &storage, &copies[i].cursor, err);
    }
    mpd_arena_free(&storage);
    if (status == MPD_OK)
        status = mpd_sum_between(copies, self->count, from,
                                 range + 1 < self->range_count ? from + 1 : NULL, self->visit,
                                 self->users[range], err);
    for (size_t i = 0; i < self->count && copies[i].cursor; i++)
        copies[i].cursor->free(copies[i].cursor);
    free(copies);
    return status;
}

mpd_status mpd_sum_in_ranges(const mpd_term *terms, size_t count, unsigned range_count,
                             mpd_sum_fn *visit, void *const *users, mpd_error *err) {
    const mpd_entry_cursor *longest = NULL;
    bool can_split = range_count > 1;
    for (size_t i = 0; i < count; i++) {
        can_split &= terms[i].cursor->stop_count > 0;
        if (!longest || terms[i].cursor->count > longest->count)
            longest = terms[i].cursor;
    }
    if (!can_split || !longest)
        return mpd_sum_between(terms, count, NULL, NULL, visit, users[0], err);
    splitter self = {terms, count, range_count, {{0}}, visit, users};
    mpd_arena storage = {0};
    mpd_status status = MPD_OK;
    for (size_t range = 1; status == MPD_OK && range < range_count; range++)
        status = stack_at(longest, longest->stop_count * range / range_count, &storage,
                          &self.bounds[range], err);
    if (status == MPD_OK)
        status = mpd_parallel_for(range_count, range_count, sum_range, &self, err);
    mpd_arena_free(&storage);
    return status;
}
