#include "reader/raw/run.h"

#include "base/parallel.h"
#include "format/canonical.h"
#include "format/entry_stream.h"

enum {
    SLICE_SIZE = 4096,
    RELEASE_INTERVAL = 1 << 17,   /* contexts, after which their blocks' pages are let go */
    MOST_HELD_IN_MEMORY = 1 << 18 /* beyond this, memory matters more than the time of a pass */
};

void mpd_raw_run_free(mpd_raw_run *run) {
    if (!run)
        return;
    mpd_source_close(&run->source);
    free(run->stacks);
    free(run->block_at);
    mpd_arena_free(&run->storage);
    free(run);
}

static void renumber(const mpd_stack *stack, const uint32_t *chain_rows) {
    uint32_t *chains = (uint32_t *)stack->items;
    for (uint32_t depth = 0; depth < stack->count; depth++)
        chains[depth] = chain_rows[chains[depth]];
}

/* The builder is too large for the cache, so contexts join it in batches whose waits overlap. */
static bool absorb_batch(const mpd_raw_run *run, const mpd_stack *batch, size_t count,
                         mpd_builder *builder, uint64_t weight, mpd_u64s *histogram) {
    mpd_interned keys[MPD_INTERN_BATCH_SIZE] = {{0}};
    uint32_t stacks[MPD_INTERN_BATCH_SIZE];
    for (size_t i = 0; i < count; i++)
        keys[i] = (mpd_interned){(void *)batch[i].items, batch[i].count * sizeof(uint32_t)};
    if (!mpd_builder_stacks(builder, keys, count, stacks))
        return false;
    for (size_t i = 0; i < count; i++) {
        mpd_counters counters;
        if (!mpd_dump_counters(&run->dump, run->block_at[batch[i].tag], &counters, histogram) ||
            !mpd_builder_entry(builder, stacks[i], MPD_USUAL_RECORDS, &counters, weight))
            return false;
    }
    return true;
}

bool mpd_raw_run_absorb(mpd_raw_run *run, mpd_builder *builder, const uint32_t *chain_rows,
                        uint64_t weight) {
    mpd_u64s histogram = {0};
    bool done = true;
    for (size_t first = 0; done && first < run->count; first += MPD_INTERN_BATCH_SIZE) {
        size_t count = MPD_MIN(run->count - first, MPD_INTERN_BATCH_SIZE);
        for (size_t i = first; i < first + count; i++) {
            mpd_prefetch(run->dump.blocks.data + run->block_at[run->stacks[i].tag],
                         MPD_RAW_BLOCK_SIZE);
            if (chain_rows)
                renumber(&run->stacks[i], chain_rows);
        }
        done = absorb_batch(run, run->stacks + first, count, builder, weight, &histogram);
        if (first && first % RELEASE_INTERVAL == 0)
            mpd_source_release(&run->source, run->dump.blocks.position, run->dump.blocks.end);
    }
    free(histogram.items);
    return done;
}

/* A run that is being made into a profile's entries. */
typedef struct sorted_run {
    mpd_raw_run *run;
    const mpd_tables *tables;
    uint32_t *chain_rows;
    mpd_entry *entries;    /* room for one for each stack */
    mpd_arena *histograms; /* one for each thread */
} sorted_run;

static bool repeats(const mpd_raw_run *run, size_t row) {
    return row > 0 && mpd_sequence_compare(&run->stacks[row - 1], &run->stacks[row]) == 0;
}

__attribute__((always_inline)) static inline void prefetch_ahead(const mpd_raw_run *run,
                                                                 size_t row) {
    if (row + 2 * MPD_PREFETCH_DISTANCE >= run->count)
        return;
    const mpd_stack *next = &run->stacks[row + MPD_PREFETCH_DISTANCE];
    __builtin_prefetch(&run->block_at[next[MPD_PREFETCH_DISTANCE].tag]);
    mpd_prefetch(run->dump.blocks.data + run->block_at[next->tag], MPD_RAW_BLOCK_SIZE);
    mpd_prefetch_sequence(next);
}

/* Sums the contexts that have the stack at `*row`, and moves past them. */
static bool take_entry(const sorted_run *self, size_t *row, mpd_entry *entry, mpd_u64s *scratch,
                       mpd_arena *histograms) {
    const mpd_raw_run *run = self->run;
    *entry = (mpd_entry){.stack = run->stacks[*row], .record_of = MPD_USUAL_RECORDS};
    entry->frame_count = (uint32_t)mpd_stack_frame_count(self->tables, &entry->stack);
    do {
        mpd_counters counters;
        prefetch_ahead(run, *row);
        if (!mpd_dump_counters(&run->dump, run->block_at[run->stacks[*row].tag], &counters,
                               scratch) ||
            !mpd_counters_grow_and_add(&entry->counters, &counters, 1, histograms))
            return false;
    } while (++*row < run->count && repeats(run, *row));
    return true;
}

static mpd_status each_entry(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err) {
    const sorted_run *self = state;
    mpd_u64s scratch = {0};
    bool has_memory = true, goes_on = true;
    for (size_t row = 0; has_memory && goes_on && row < self->run->count;) {
        mpd_entry entry;
        mpd_arena histogram = {0};
        has_memory = take_entry(self, &row, &entry, &scratch, &histogram);
        goes_on = has_memory && visit(user, &entry);
        mpd_arena_free(&histogram);
    }
    free(scratch.items);
    return has_memory ? MPD_OK : mpd_out_of_memory(err);
}

static mpd_status make_entries(void *user, size_t row, size_t end, unsigned worker,
                               mpd_error *err) {
    const sorted_run *self = user;
    mpd_entry **listed = self->tables->entries.items;
    mpd_u64s scratch = {0};
    bool has_memory = true;
    memset((void *)(listed + row), 0, (end - row) * sizeof(mpd_entry *));
    while (row < end && repeats(self->run, row))
        row++;
    while (has_memory && row < end) {
        mpd_entry *entry = listed[row] = &self->entries[row];
        has_memory = take_entry(self, &row, entry, &scratch, &self->histograms[worker]);
    }
    free(scratch.items);
    return has_memory ? MPD_OK : mpd_out_of_memory(err);
}

static mpd_status load_entries(sorted_run *self, mpd_profile *profile, unsigned threads,
                               mpd_error *err) {
    mpd_tables *tables = &profile->tables;
    size_t count = self->run->count;
    self->entries = mpd_arena_array(&tables->storage, mpd_entry, count);
    self->histograms = mpd_new_array(mpd_arena, threads);
    MPD_TRY_ALLOC(self->entries && self->histograms && mpd_vec_reserve(&tables->entries, count),
                  err);
    mpd_status status = mpd_parallel_slices(count, SLICE_SIZE, threads, make_entries, self, err);
    for (unsigned i = 0; i < threads; i++)
        mpd_arena_adopt(&tables->storage, &self->histograms[i]);
    mpd_arena_adopt(&tables->storage, &self->run->storage);
    MPD_TRY(status);
    for (size_t i = 0; i < count; i++) {
        if (tables->entries.items[i])
            tables->entries.items[tables->entries.count++] = tables->entries.items[i];
    }
    profile->inventory.contexts = tables->entries.count;
    mpd_record_index_free(&profile->index);
    MPD_TRY_ALLOC(mpd_record_index_build(&profile->index, tables), err);
    mpd_profile_mark_records(profile);
    return MPD_OK;
}

static mpd_status renumber_slice(void *user, size_t first, size_t end, unsigned worker,
                                 mpd_error *err) {
    (void)worker, (void)err;
    const sorted_run *self = user;
    for (size_t i = first; i < end; i++)
        renumber(&self->run->stacks[i], self->chain_rows);
    return MPD_OK;
}

static void close_run(void *state) {
    sorted_run *self = state;
    mpd_raw_run_free(self->run);
    free(self->chain_rows);
    free(self->histograms);
    free(self);
}

mpd_status mpd_raw_run_to_profile(mpd_raw_run *run, mpd_profile *profile, bool may_borrow,
                                  unsigned threads, mpd_error *err) {
    sorted_run *self = malloc(sizeof *self);
    if (!self) {
        mpd_raw_run_free(run);
        return mpd_out_of_memory(err);
    }
    const mpd_tables *tables = &profile->tables;
    *self = (sorted_run){.run = run, .tables = tables, .chain_rows = mpd_sorted_chain_rows(tables)};
    bool is_sorted = self->chain_rows &&
                     mpd_parallel_slices(run->count, SLICE_SIZE, threads, renumber_slice, self,
                                         NULL) == MPD_OK &&
                     mpd_sort_sequences(run->stacks, run->count, tables->chains.count, threads);
    if (is_sorted && may_borrow && run->count > MOST_HELD_IN_MEMORY)
        return mpd_profile_take_stream(profile, (mpd_entry_stream){each_entry, close_run, self},
                                       err);
    mpd_status status =
        is_sorted ? load_entries(self, profile, threads, err) : mpd_out_of_memory(err);
    close_run(self);
    return status;
}
