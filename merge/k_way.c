#include "merge/k_way.h"

#include "base/parallel.h"

#include <string.h>

typedef struct head {
    const mpd_entry *entry;
    const mpd_term *term;
} head;

typedef struct pass {
    const mpd_term *terms;
    const uint32_t *ranks;
    size_t chain_count;
    unsigned threads_each;

    head *heap; /* of the terms that have entries left, the least stack first */
    size_t count;
    mpd_u32s chains; /* of the entry being summed */
    mpd_arena histogram;
} pass;

static mpd_status start_term(void *user, size_t index, unsigned worker, mpd_error *err) {
    (void)worker;
    const pass *self = user;
    const mpd_term *term = &self->terms[index];
    for (size_t i = 0; i < term->chain_count; i++)
        term->chain_rows[i] = self->ranks[term->chain_rows[i]];
    return term->cursor->start(term->cursor, term->chain_rows, self->chain_count,
                               self->threads_each, err);
}

static bool is_before(head a, head b) {
    return mpd_sequence_compare(&a.entry->stack, &b.entry->stack) < 0;
}

static void sift_down(const pass *self, size_t at) {
    head *heap = self->heap;
    head moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < self->count; at = child) {
        child += child + 1 < self->count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static bool has_stack(const mpd_entry *entry, const mpd_stack *stack) {
    return entry->stack.count == stack->count &&
           memcmp(entry->stack.items, stack->items, stack->count * sizeof *stack->items) == 0;
}

/* Sums the entries with the least stack, and moves past them. */
static mpd_status take_least(pass *self, mpd_entry *sum, mpd_error *err) {
    head *least = self->heap;
    self->chains.count = 0;
    if (self->histogram.chunks)
        mpd_arena_free(&self->histogram);
    MPD_TRY_ALLOC(
        mpd_vec_append(&self->chains, least->entry->stack.items, least->entry->stack.count), err);
    *sum = (mpd_entry){.stack = {self->chains.items, least->entry->stack.count, 0},
                       .record_of = MPD_USUAL_RECORDS};
    do {
        MPD_TRY_ALLOC(mpd_counters_grow_and_add(&sum->counters, &least->entry->counters,
                                                least->term->weight, &self->histogram),
                      err);
        MPD_TRY(least->term->cursor->next(least->term->cursor, &least->entry, err));
        if (!least->entry)
            *least = self->heap[--self->count];
        sift_down(self, 0);
    } while (self->count && has_stack(least->entry, &sum->stack));
    return MPD_OK;
}

static mpd_status sum_terms(pass *self, size_t count, mpd_sum_fn *visit, void *user,
                            mpd_error *err) {
    for (const mpd_term *term = self->terms; term < self->terms + count; term++) {
        head first = {.term = term};
        MPD_TRY(term->cursor->next(term->cursor, &first.entry, err));
        if (first.entry)
            self->heap[self->count++] = first;
    }
    for (size_t at = self->count / 2; at-- > 0;)
        sift_down(self, at);
    while (self->count) {
        mpd_entry sum;
        MPD_TRY(take_least(self, &sum, err));
        MPD_TRY(visit(user, &sum, err));
    }
    return MPD_OK;
}

mpd_status mpd_k_way(const mpd_term *terms, size_t count, const uint32_t *ranks, size_t chain_count,
                     unsigned threads, mpd_sum_fn *visit, void *user, mpd_error *err) {
    if (count == 0)
        return MPD_OK;
    pass self = {.terms = terms,
                 .ranks = ranks,
                 .chain_count = chain_count,
                 .threads_each = (unsigned)MPD_MAX(1, threads / count),
                 .heap = mpd_new_array(head, count)};
    MPD_TRY_ALLOC(self.heap, err);
    mpd_status status = mpd_parallel_for(count, threads, start_term, &self, err);
    if (status == MPD_OK)
        status = sum_terms(&self, count, visit, user, err);
    free(self.heap);
    free(self.chains.items);
    mpd_arena_free(&self.histogram);
    return status;
}
