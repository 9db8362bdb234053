/* From symbolized addresses to the builder's chains, and from stacks of the former to the latter.
 */
#include "base/parallel.h"
#include "reader/raw/dump_reader.h"

/* Frames share the pointers to their functions and files, which spares comparing texts. */
typedef struct chain_maker {
    mpd_builder *builder;
    mpd_map function_by_pointer, file_by_pointer;
    mpd_u32s locations;
} chain_maker;

static bool add_place(chain_maker *self, uint32_t location, const mpd_symbol_frame *frame) {
    uint32_t *file = mpd_map_at(&self->file_by_pointer, (uintptr_t)frame->file);
    if (file && *file == MPD_NONE)
        *file = mpd_builder_file(self->builder, frame->file);
    return file && *file != MPD_NONE &&
           mpd_builder_place(self->builder, location, *file,
                             frame->function->line + frame->line_offset);
}

static bool add_location(chain_maker *self, const mpd_symbol_frame *frame, bool is_inline) {
    uint32_t *function = mpd_map_at(&self->function_by_pointer, (uintptr_t)frame->function);
    if (function && *function == MPD_NONE)
        *function = mpd_builder_function(self->builder, frame->function);
    if (!function || *function == MPD_NONE)
        return false;
    uint32_t row = mpd_builder_location(
        self->builder, (mpd_location){*function, frame->line_offset, frame->column, is_inline});
    return row != MPD_NONE && mpd_vec_push(&self->locations, row) &&
           (!frame->file || add_place(self, row, frame));
}

static bool add_chain(chain_maker *self, mpd_raw_address *at, const mpd_symbol *symbol) {
    self->locations.count = 0;
    for (size_t i = 0; i < symbol->frame_count; i++) {
        if (!add_location(self, &symbol->frames[i], i + 1 < symbol->frame_count))
            return false;
    }
    mpd_local_id id = {symbol->frames[symbol->frame_count - 1].function->guid, symbol->link_guid};
    if (id.link_guid && !mpd_vec_push(&self->builder->tables.local_ids, id))
        return false;
    at->chain = mpd_builder_chain(self->builder, self->locations.items, self->locations.count);
    at->frame_count = symbol->frame_count;
    return at->chain != MPD_NONE;
}

static bool add_chains(mpd_dump_reader *self) {
    chain_maker maker = {.builder = &self->reading->builder};
    bool done = mpd_builder_expect_addresses(maker.builder, self->addresses.count);
    for (size_t i = 0; done && i < self->addresses.count; i++)
        done = !self->symbols.items[i].frame_count ||
               add_chain(&maker, &self->addresses.items[i], &self->symbols.items[i]);
    mpd_map_free(&maker.function_by_pointer);
    mpd_map_free(&maker.file_by_pointer);
    free(maker.locations.items);
    return done;
}

static bool list_block(const mpd_dump_reader *self, const mpd_stack *stack) {
    const mpd_dump *dump = &self->run->dump;
    size_t block_at = self->run->block_at[stack->tag];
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

static bool count_start(const mpd_dump_reader *self, mpd_raw_worker *worker, mpd_stack_start start,
                        uint32_t tag) {
    uint64_t allocations, bytes;
    mpd_dump_sizes(&self->run->dump, self->run->block_at[tag], &allocations, &bytes);
    uint64_t size = start.leaf == MPD_NONE ? 0 : self->symbols.items[start.leaf].object_size;
    start.misfits = size && bytes != mpd_multiply_saturating(size, allocations);
    uint32_t number = mpd_intern_add(&worker->starts, &start, sizeof start);
    if (number == MPD_NONE ||
        (number == worker->sums.count && !mpd_vec_push(&worker->sums, (mpd_start_sums){0})))
        return false;
    mpd_start_sums *sums = &worker->sums.items[number];
    *sums = (mpd_start_sums){sums->contexts + 1, mpd_add_saturating(sums->allocations, allocations),
                             mpd_add_saturating(sums->bytes, bytes)};
    return true;
}

/* Its items are rows of addresses before, and chains after. */
static mpd_status translate_stack(const mpd_dump_reader *self, mpd_raw_worker *worker,
                                  mpd_stack *stack, mpd_error *err) {
    uint32_t *items = (uint32_t *)stack->items;
    MPD_TRY_ALLOC(!self->reading->listing || list_block(self, stack), err);
    bool was_cut = mpd_raw_was_cut(self, items, stack->count);
    mpd_stack_start start = {stack->count ? items[0] : MPD_NONE,
                             stack->count > 1 ? items[1] : MPD_NONE, MPD_NONE, false};
    uint64_t frame_count = 0;
    uint32_t count = 0;
    for (uint32_t depth = 0; depth < stack->count; depth++) {
        uint32_t row = items[depth];
        const mpd_raw_address *at = &self->addresses.items[row];
        if (at->chain == MPD_NONE)
            continue;
        start.leaf = count ? start.leaf : row;
        worker->uses[row] |= count ? MPD_USED_AS_CALLER : MPD_USED_AS_LEAF;
        frame_count += at->frame_count;
        items[count++] = at->chain;
    }
    stack->count = count;
    if (frame_count > MPD_MAX_STACK_FRAMES)
        return mpd_fail(err, MPD_E_LIMIT,
                        "byte %zu: a call stack has more than the limit of %zu frames; lower "
                        "malloc_context_size in MEMPROF_OPTIONS",
                        self->run->block_at[stack->tag], MPD_MAX_STACK_FRAMES);
    uint64_t cut = count && was_cut ? mpd_pair(items[count - 1], count) : 0;
    MPD_TRY_ALLOC(count_start(self, worker, start, stack->tag) &&
                      (!cut || mpd_intern_add(&worker->cuts, &cut, sizeof cut) != MPD_NONE),
                  err);
    return MPD_OK;
}

static mpd_status translate_slice(void *user, size_t first, size_t end, unsigned thread,
                                  mpd_error *err) {
    const mpd_dump_reader *self = user;
    const mpd_raw_run *run = self->run;
    mpd_raw_worker *worker = &self->workers[thread];
    const uint32_t *rows =
        self->workers[self->worker_of_slice[first / MPD_RAW_SLICE_SIZE]].row_by_number;
    if (!worker->uses)
        worker->uses = mpd_new_array(uint8_t, self->addresses.count);
    MPD_TRY_ALLOC(worker->uses, err);
    for (size_t i = first; i < end; i++) {
        mpd_stack *stack = &run->stacks[i];
        uint32_t *items = (uint32_t *)stack->items;
        __builtin_prefetch(run->dump.blocks.data +
                           run->block_at[MPD_MIN(i + MPD_PREFETCH_DISTANCE, end - 1)] + 32);
        for (uint32_t depth = 0; depth < stack->count; depth++)
            items[depth] = rows[items[depth]];
        MPD_TRY(translate_stack(self, worker, stack, err));
    }
    return MPD_OK;
}

/* Every frame of an address makes it a call site of that frame's function, but for the innermost
 * frame of a leaf, which is the allocation itself. */
static bool add_call_sites(const mpd_dump_reader *self, size_t row) {
    mpd_builder *builder = &self->reading->builder;
    const mpd_tables *tables = mpd_builder_tables(builder);
    const mpd_raw_address *at = &self->addresses.items[row];
    unsigned uses = 0;
    for (unsigned i = 0; i < self->threads; i++)
        uses |= self->workers[i].uses ? self->workers[i].uses[row] : 0;
    size_t first = !(uses & MPD_USED_AS_CALLER);
    if (first >= at->frame_count)
        return true;
    uint32_t stack = mpd_builder_stack(builder, &at->chain, 1);
    const mpd_chain *chain = &tables->chains.items[at->chain];
    for (size_t i = first; stack != MPD_NONE && i < chain->count; i++) {
        if (mpd_builder_call_site(builder, stack,
                                  tables->locations.items[chain->items[i]].function) == MPD_NONE)
            return false;
    }
    return stack != MPD_NONE;
}

mpd_status mpd_raw_translate(mpd_dump_reader *self) {
    mpd_raw_run *run = self->run;
    MPD_TRY_ALLOC(add_chains(self), self->err);
    MPD_TRY(mpd_parallel_slices(run->count, MPD_RAW_SLICE_SIZE,
                                self->reading->listing ? 1 : self->threads, translate_slice, self,
                                self->err));
    for (size_t row = 0; row < self->addresses.count; row++)
        MPD_TRY_ALLOC(add_call_sites(self, row), self->err);
    for (unsigned i = 0; i < self->threads; i++)
        MPD_TRY_ALLOC(mpd_raw_note_ends(self, &self->workers[i]), self->err);
    size_t kept = 0;
    for (size_t i = 0; i < run->count; i++) {
        if (run->stacks[i].count)
            run->stacks[kept++] = run->stacks[i];
    }
    run->count = kept;
    return MPD_OK;
}
