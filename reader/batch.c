#include "reader/batch.h"

#include "base/pages.h"
#include "base/parallel.h"

#include <string.h>

enum {
    RENUMBERED_AT_ONCE = 1 << 17
};

typedef struct renumbering {
    uint32_t *chains;
    const uint32_t *chain_rows;
} renumbering;

static mpd_status renumber(void *user, size_t first, size_t end, unsigned worker, mpd_error *err) {
    (void)worker, (void)err;
    const renumbering self = *(const renumbering *)user;
    for (size_t i = first; i < end; i++)
        self.chains[i] = self.chain_rows[self.chains[i]];
    return MPD_OK;
}

static mpd_status sort(mpd_entry_cursor *cursor, const uint32_t *chain_rows, size_t row_count,
                       unsigned threads, mpd_error *err) {
    mpd_batch *self = (mpd_batch *)cursor;
    MPD_TRY(mpd_parallel_slices(self->chain_count, RENUMBERED_AT_ONCE, threads, renumber,
                                &(renumbering){self->chains, chain_rows}, err));
    cursor->stop_count = cursor->count;
    MPD_TRY_ALLOC(mpd_sort_sequences(self->stacks, cursor->count, row_count, threads), err);
    return MPD_OK;
}

static mpd_status next_entry(mpd_entry_cursor *cursor, const mpd_entry **out, mpd_error *err) {
    mpd_batch *self = (mpd_batch *)cursor;
    *out = NULL;
    if (self->next == cursor->count)
        return MPD_OK;
    const mpd_stack *stack = &self->stacks[self->next++];
    if (self->next + 4 * MPD_PREFETCH_DISTANCE < cursor->count) {
        /* With many cursors taking turns, the processor no longer foresees even this. */
        __builtin_prefetch(stack + 4 * MPD_PREFETCH_DISTANCE);
        const mpd_stack *ahead = stack + MPD_PREFETCH_DISTANCE;
        __builtin_prefetch(&self->counters_at[ahead[MPD_PREFETCH_DISTANCE].tag]);
        mpd_prefetch(self->data + self->counters_at[ahead->tag], 3 * 64);
        mpd_prefetch_sequence(ahead);
    }
    self->entry.stack = *stack;
    MPD_TRY_ALLOC(self->read_counters(self->original, self->counters_at[stack->tag],
                                      &self->entry.counters, &self->histogram),
                  err);
    *out = &self->entry;
    return MPD_OK;
}

static void free_copy(mpd_entry_cursor *cursor) {
    free(((mpd_batch *)cursor)->histogram.items);
    free(cursor);
}

static mpd_entry_cursor *copy_at(const mpd_entry_cursor *cursor, size_t stop) {
    mpd_batch *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = *(const mpd_batch *)cursor;
    copy->cursor.free = free_copy;
    copy->next = stop;
    copy->histogram = (mpd_u64s){0};
    return &copy->cursor;
}

bool mpd_batch_start(mpd_batch *batch, size_t count, size_t chain_count) {
    *batch = (mpd_batch){.cursor = {.start = sort,
                                    .next = next_entry,
                                    .copy_at = copy_at,
                                    .memory = count * (sizeof(mpd_stack) + sizeof(size_t)) +
                                              chain_count * sizeof(uint32_t)},
                         .stacks = mpd_array_to_fill(mpd_stack, count),
                         .chains = mpd_array_to_fill(uint32_t, chain_count),
                         .chain_count = chain_count,
                         .counters_at = mpd_array_to_fill(size_t, count),
                         .original = batch,
                         .entry.record_of = MPD_USUAL_RECORDS};
    return batch->stacks && batch->chains && batch->counters_at;
}

void mpd_batch_clear(mpd_batch *batch) {
    free(batch->stacks);
    free(batch->chains);
    free(batch->counters_at);
    free(batch->histogram.items);
}

typedef struct entry_batch {
    mpd_batch batch;
    mpd_counters *counters;
    mpd_arena histograms;
} entry_batch;

static bool read_entry(const mpd_batch *batch, size_t offset, mpd_counters *counters,
                       mpd_u64s *histogram) {
    (void)histogram;
    *counters = ((const entry_batch *)batch)->counters[offset / sizeof(mpd_counters)];
    return true;
}

static void free_entries(mpd_entry_cursor *cursor) {
    entry_batch *self = (entry_batch *)cursor;
    mpd_batch_clear(&self->batch);
    free(self->counters);
    mpd_arena_free(&self->histograms);
    free(self);
}

mpd_entry_cursor *mpd_batch_of_entries(mpd_entry *const *entries, size_t count) {
    size_t chain_count = 0;
    for (size_t i = 0; i < count; i++)
        chain_count += entries[i]->stack.count;
    entry_batch *self = mpd_new_array(entry_batch, 1);
    if (!self)
        return NULL;
    mpd_batch *batch = &self->batch;
    self->counters = mpd_array_to_fill(mpd_counters, count);
    bool done = mpd_batch_start(batch, count, chain_count) && self->counters;
    batch->data = (const uint8_t *)self->counters;
    batch->read_counters = read_entry;
    batch->cursor.free = free_entries;
    batch->cursor.count = count;
    uint32_t *chains = batch->chains;
    for (uint32_t i = 0; done && i < count; i++) {
        const mpd_entry *entry = entries[i];
        memcpy(chains, entry->stack.items, entry->stack.count * sizeof *chains);
        batch->stacks[i] = (mpd_stack){chains, entry->stack.count, i};
        chains += entry->stack.count;
        batch->counters_at[i] = i * sizeof(mpd_counters);
        batch->cursor.memory += sizeof(mpd_counters) + 8 * (size_t)entry->counters.histogram_size;
        self->counters[i] = (mpd_counters){0};
        done =
            mpd_counters_grow_and_add(&self->counters[i], &entry->counters, 1, &self->histograms);
    }
    if (done)
        return &batch->cursor;
    free_entries(&batch->cursor);
    return NULL;
}
