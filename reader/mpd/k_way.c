#include "reader/mpd/k_way.h"

typedef struct list_head {
    const mpd_input_blocks *input; /* NULL for the list in memory */
    const mpd_entry *entry, *end;  /* of the current block; `entry` is NULL after the last */
    size_t next;                   /* block, or row in memory */
    mpd_arena storage;
} list_head;

typedef struct pass {
    const mpd_k_way *lists;
    list_head **heap; /* the least stack first */
    size_t count;
    mpd_u32s chains; /* of the entry being summed */
    mpd_arena histogram;
    mpd_error *err;
} pass;

static mpd_status advance(const pass *self, list_head *head) {
    if (!head->input) {
        head->entry = head->next < self->lists->held_count ? self->lists->held[head->next++] : NULL;
        return MPD_OK;
    }
    if (head->entry && ++head->entry < head->end)
        return MPD_OK;
    const mpd_blocks *blocks = &head->input->file.entry_blocks;
    mpd_arena_free(&head->storage);
    head->entry = NULL;
    if (head->next == blocks->count)
        return MPD_OK;
    mpd_entry *entries = NULL;
    MPD_TRY(mpd_input_blocks_read(head->input, head->next, &head->storage, &entries, self->err));
    head->entry = entries;
    head->end = entries + blocks->items[head->next++].rows.count;
    return MPD_OK;
}

static bool is_before(const list_head *a, const list_head *b) {
    return mpd_sequence_compare(&a->entry->stack, &b->entry->stack) < 0;
}

static void sift_down(pass *self, size_t at) {
    list_head **heap = self->heap;
    for (size_t child; (child = 2 * at + 1) < self->count; at = child) {
        child += child + 1 < self->count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], heap[at]))
            return;
        list_head *parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/* Sums and passes the entries with the least stack. The result lasts until the next call. */
static mpd_status take_least(pass *self, mpd_entry *sum) {
    const mpd_stack *least = &self->heap[0]->entry->stack;
    self->chains.count = 0;
    mpd_arena_free(&self->histogram);
    MPD_TRY_ALLOC(mpd_vec_append(&self->chains, least->items, least->count), self->err);
    *sum =
        (mpd_entry){.stack = {self->chains.items, least->count, 0}, .record_of = MPD_USUAL_RECORDS};
    sum->frame_count = (uint32_t)mpd_stack_frame_count(self->lists->tables, &sum->stack);
    do {
        list_head *head = self->heap[0];
        uint64_t weight = head->input ? head->input->weight : 1;
        MPD_TRY_ALLOC(mpd_counters_grow_and_add(&sum->counters, &head->entry->counters, weight,
                                                &self->histogram),
                      self->err);
        MPD_TRY(advance(self, head));
        if (!head->entry)
            self->heap[0] = self->heap[--self->count];
        sift_down(self, 0);
    } while (self->count && mpd_sequence_compare(&self->heap[0]->entry->stack, &sum->stack) == 0);
    return MPD_OK;
}

static mpd_status run(pass *self, list_head *heads, mpd_entry_fn *visit, void *user) {
    MPD_TRY_ALLOC(heads && self->heap, self->err);
    for (size_t i = 0; i <= self->lists->input_count; i++) {
        heads[i].input = i < self->lists->input_count ? &self->lists->inputs[i] : NULL;
        MPD_TRY(advance(self, &heads[i]));
        if (heads[i].entry)
            self->heap[self->count++] = &heads[i];
    }
    for (size_t at = self->count / 2; at-- > 0;)
        sift_down(self, at);
    for (bool going = true; going && self->count;) {
        mpd_entry sum;
        MPD_TRY(take_least(self, &sum));
        going = visit(user, &sum);
    }
    return MPD_OK;
}

mpd_status mpd_k_way_each(const mpd_k_way *lists, mpd_entry_fn *visit, void *user, mpd_error *err) {
    size_t count = lists->input_count + 1;
    list_head *heads = mpd_new_array(list_head, count);
    pass self = {.lists = lists, .heap = mpd_new_array(list_head *, count), .err = err};
    mpd_status status = run(&self, heads, visit, user);
    for (size_t i = 0; heads && i < count; i++)
        mpd_arena_free(&heads[i].storage);
    free(heads);
    free(self.heap);
    free(self.chains.items);
    mpd_arena_free(&self.histogram);
    return status;
}
