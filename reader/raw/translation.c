/* From symbolized addresses to the builder's chains, and from stacks of the former to the latter.
 */
#include "base/pages.h"
#include "base/parallel.h"
#include "reader/raw/dump_reader.h"
#include "reader/symbolize/frame_tables.h"

static bool add_chains(mpd_dump_reader *self) {
    size_t count = self->addresses.count;
    uint32_t *chains = mpd_array_to_fill(uint32_t, count);
    bool done = chains && mpd_add_symbols(&self->reading->builder, self->symbols.items, count,
                                          self->threads, chains);
    for (size_t i = 0; done && i < count; i++) {
        self->addresses.items[i].chain = chains[i];
        self->addresses.items[i].frame_count = self->symbols.items[i].frame_count;
    }
    free(chains);
    return done;
}

static bool list_block(const mpd_dump_reader *self, size_t block_at, const mpd_u32s *stack) {
    const mpd_dump *dump = &self->dump;
    mpd_u32s listed = {0};
    mpd_u64s histogram = {0};
    mpd_counters counters;
    bool done = mpd_dump_counters(dump, block_at, &counters, &histogram);
    for (size_t depth = 0; done && depth < stack->count; depth++)
        done = self->addresses.items[stack->items[depth]].chain == MPD_NONE ||
               mpd_vec_push(&listed, (uint32_t)self->first_listed_address + stack->items[depth]);
    done = done && (!listed.count || mpd_raw_listing_add(self->reading->listing,
                                                         mpd_load(dump->blocks.data + block_at, 8),
                                                         &listed, &counters));
    free(listed.items);
    free(histogram.items);
    return done;
}

static bool count_if_direct(mpd_raw_worker *worker, mpd_stack_start start, uint64_t bytes) {
    if (start.leaf == MPD_NONE || start.leaf != start.second)
        return false;
    struct mpd_direct_start *known = &worker->direct_starts[start.leaf];
    if (known->is_seen && (known->first != start.first || known->misfits != start.misfits))
        return false;
    *known = (struct mpd_direct_start){start.first, true, start.misfits};
    worker->direct_bytes = mpd_add_saturating(worker->direct_bytes, bytes);
    return true;
}

static bool count_start(const mpd_dump_reader *self, mpd_raw_worker *worker, mpd_stack_start start,
                        size_t block_at) {
    uint64_t allocations, bytes;
    mpd_dump_sizes(&self->dump, block_at, &allocations, &bytes);
    uint64_t size = start.leaf == MPD_NONE ? 0 : self->symbols.items[start.leaf].object_size;
    start.misfits = size && bytes != mpd_multiply_saturating(size, allocations);
    if (count_if_direct(worker, start, bytes))
        return true;
    uint32_t number = mpd_intern_add(&worker->starts, &start, sizeof start);
    if (number == MPD_NONE ||
        (number == worker->sums.count && !mpd_vec_push(&worker->sums, (mpd_start_sums){0})))
        return false;
    mpd_start_sums *sums = &worker->sums.items[number];
    *sums = (mpd_start_sums){sums->contexts + 1, mpd_add_saturating(sums->allocations, allocations),
                             mpd_add_saturating(sums->bytes, bytes)};
    return true;
}

/* From the worker's `rows` to the chains of one block's context. */
static mpd_status translate_stack(const mpd_dump_reader *self, mpd_raw_worker *worker, size_t block,
                                  mpd_error *err) {
    const mpd_u32s *stack = &worker->rows;
    const uint32_t *rows = stack->items;
    size_t block_at = self->pairing.block_at[block];
    uint32_t *chains = self->contexts->chains + self->pairing.addresses_before[block];
    MPD_TRY_ALLOC(!self->reading->listing || list_block(self, block_at, stack), err);
    bool was_cut = mpd_raw_was_cut(self, rows, stack->count);
    mpd_stack_start start = {stack->count ? rows[0] : MPD_NONE,
                             stack->count > 1 ? rows[1] : MPD_NONE, MPD_NONE, false};
    uint64_t frame_count = 0;
    uint32_t count = 0;
    bool may_miss_frames = false;
    for (uint32_t depth = 0; depth < stack->count; depth++) {
        uint32_t row = rows[depth];
        const mpd_raw_address *at = &self->addresses.items[row];
        if (at->chain == MPD_NONE) {
            may_miss_frames |= depth && !at->is_runtime;
            continue;
        }
        start.leaf = count ? start.leaf : row;
        worker->uses[row] |= count ? MPD_USED_AS_CALLER : MPD_USED_AS_LEAF;
        frame_count += at->frame_count;
        chains[count++] = at->chain;
    }
    MPD_TRY_ALLOC(!may_miss_frames || mpd_raw_find_missing_frames(self, worker), err);
    for (size_t unused = count; unused < stack->count; unused++)
        chains[unused] = 0;
    self->contexts->stacks[block] = (mpd_stack){chains, count, (uint32_t)block};
    if (frame_count > MPD_MAX_STACK_FRAMES)
        return mpd_fail(err, MPD_E_LIMIT,
                        "byte %zu: a call stack has more than the limit of %zu frames; lower "
                        "malloc_context_size in MEMPROF_OPTIONS",
                        block_at, MPD_MAX_STACK_FRAMES);
    uint64_t cut = count && was_cut ? mpd_pair(chains[count - 1], count) : 0;
    MPD_TRY_ALLOC(count_start(self, worker, start, block_at) &&
                      (!cut || mpd_intern_add(&worker->cuts, &cut, sizeof cut) != MPD_NONE),
                  err);
    return MPD_OK;
}

/* Stacks differ most near the leaf, so those addresses are the least likely to be cached. */
__attribute__((always_inline)) static inline void prefetch_stack(const mpd_dump_reader *self,
                                                                 const mpd_raw_worker *worker,
                                                                 const uint32_t *rows,
                                                                 size_t block) {
    const mpd_raw_pairing *pairs = &self->pairing;
    const uint32_t *numbers = self->numbers + pairs->addresses_before[block];
    mpd_prefetch(self->dump.blocks.data + pairs->block_at[block] + 8, 36); /* its two sizes */
    if (mpd_raw_stack_depth(pairs, block) < 3)
        return;
    uint32_t leaf = rows[numbers[1]];
    __builtin_prefetch(&self->addresses.items[leaf]);
    __builtin_prefetch(&self->symbols.items[leaf].object_size);
    __builtin_prefetch(&worker->direct_starts[leaf]);
    __builtin_prefetch(&self->addresses.items[rows[numbers[2]]]);
}

static mpd_status translate_slice(void *user, size_t first, size_t end, unsigned thread,
                                  mpd_error *err) {
    const mpd_dump_reader *self = user;
    const mpd_raw_pairing *pairs = &self->pairing;
    mpd_raw_worker *worker = &self->workers[thread];
    const uint32_t *rows =
        self->workers[self->worker_of_slice[first / self->slice_size]].row_by_number;
    if (!worker->uses) {
        worker->uses = mpd_cleared_block(self->addresses.count, sizeof *worker->uses);
        worker->direct_starts =
            mpd_cleared_block(self->addresses.count, sizeof *worker->direct_starts);
    }
    MPD_TRY_ALLOC(worker->uses && worker->direct_starts, err);
    for (size_t i = first; i < end; i++) {
        const uint32_t *numbers = self->numbers + pairs->addresses_before[i];
        size_t count = mpd_raw_stack_depth(pairs, i);
        prefetch_stack(self, worker, rows, MPD_MIN(i + MPD_PREFETCH_DISTANCE, end - 1));
        worker->rows.count = 0;
        MPD_TRY_ALLOC(mpd_vec_reserve(&worker->rows, count), err);
        for (size_t depth = 0; depth < count; depth++)
            worker->rows.items[depth] = rows[numbers[depth]];
        worker->rows.count = count;
        MPD_TRY(translate_stack(self, worker, i, err));
    }
    return MPD_OK;
}

static bool add_call_sites(const mpd_dump_reader *self) {
    mpd_builder *builder = &self->reading->builder;
    uint8_t *uses = mpd_new_array(uint8_t, mpd_builder_tables(builder)->chains.count);
    for (unsigned i = 0; uses && i < self->threads; i++) {
        const uint8_t *found = self->workers[i].uses;
        for (size_t row = 0; found && row < self->addresses.count; row++) {
            if (found[row])
                uses[self->addresses.items[row].chain] |= found[row];
        }
    }
    bool done = uses && mpd_add_call_sites(builder, uses);
    free(uses);
    return done;
}

/* The two jobs touch different parts of the builder. */
static mpd_status add_ends_or_call_sites(void *user, size_t job, unsigned thread, mpd_error *err) {
    (void)thread;
    mpd_dump_reader *self = user;
    for (unsigned i = 0; job == 0 && i < self->threads; i++)
        MPD_TRY_ALLOC(mpd_raw_note_ends(self, &self->workers[i]), err);
    MPD_TRY_ALLOC(job == 0 || add_call_sites(self), err);
    return MPD_OK;
}

mpd_status mpd_raw_translate(mpd_dump_reader *self) {
    mpd_batch *contexts = self->contexts = mpd_raw_contexts_new(&self->pairing, self->source);
    MPD_TRY_ALLOC(contexts && add_chains(self), self->err);
    MPD_TRY(mpd_parallel_slices(self->pairing.count, self->slice_size,
                                self->reading->listing ? 1 : self->threads, translate_slice, self,
                                self->err));
    MPD_TRY(mpd_parallel_for(2, self->threads, add_ends_or_call_sites, self, self->err));
    for (size_t i = 0; i < self->pairing.count; i++) {
        if (contexts->stacks[i].count)
            contexts->stacks[contexts->cursor.count++] = contexts->stacks[i];
    }
    return MPD_OK;
}
