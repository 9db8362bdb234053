/* Raw profiles. Each dump takes two passes: one collects its distinct addresses, which are then
 * symbolized together, and one turns its blocks into contexts. */
#include "base/search.h"
#include "reader/raw/dump_reader.h"

static void free_dump_reader(mpd_dump_reader *self) {
    free(self->segments);
    free(self->modules);
    free(self->by_start);
    mpd_map_free(&self->address_by_pc);
    mpd_map_free(&self->stack_by_id);
    mpd_map_free(&self->file_by_path);
    free(self->addresses.items);
    free(self->symbols.items);
    free(self->stacks.items);
    free(self->chains.items);
    free(self->listed.items);
    free(self->locations.items);
    free(self->histogram.items);
}

static int compare_starts(const void *left, const void *right) {
    const mpd_placed_segment *a = left;
    const mpd_placed_segment *b = right;
    return a->start != b->start ? MPD_ORDER(a->start, b->start) : MPD_ORDER(a->index, b->index);
}

static mpd_status read_segments(mpd_dump_reader *self) {
    size_t count = self->dump.segment_count;
    self->segments = mpd_new_array(mpd_segment, count);
    self->modules = mpd_new_array(mpd_loaded_module, count);
    self->by_start = mpd_new_array(mpd_placed_segment, count);
    MPD_TRY_ALLOC(self->segments && self->modules && self->by_start, self->err);
    for (uint32_t i = 0; i < count; i++) {
        MPD_TRY(mpd_dump_next_segment(&self->dump, &self->segments[i]));
        self->by_start[i] = (mpd_placed_segment){self->segments[i].start, self->segments[i].end, i};
    }
    mpd_sort(self->by_start, count, sizeof *self->by_start, compare_starts);
    return mpd_symbolizer_match(self->reading->symbolizer, self->segments, count,
                                self->dump.version > 2, self->modules, self->err);
}

static uint32_t segment_of(const mpd_dump_reader *self, uint64_t pc) {
    size_t after = 0;
    MPD_SEARCH(after, 0, self->dump.segment_count, self->by_start[after].start < pc);
    return after && pc <= self->by_start[after - 1].end ? self->by_start[after - 1].index
                                                        : MPD_NONE;
}

static mpd_status add_address(mpd_dump_reader *self, uint64_t pc) {
    uint32_t segment = segment_of(self, pc);
    mpd_raw_address added = {
        .chain = MPD_NONE, .segment = segment, .gap = MPD_NONE, .noted_allocator = MPD_NONE};
    mpd_symbol symbol = {0};
    if (segment != MPD_NONE) {
        symbol.binary = self->modules[segment].binary;
        symbol.address = pc - self->modules[segment].bias;
    }
    uint32_t *row = mpd_map_at(&self->address_by_pc, pc);
    MPD_TRY_ALLOC(row && mpd_vec_push(&self->addresses, added) &&
                      mpd_vec_push(&self->symbols, symbol),
                  self->err);
    *row = (uint32_t)self->addresses.count - 1;
    return MPD_OK;
}

/* Stacks differ most near the leaf, so those addresses are the least likely to be in the cache. */
__attribute__((always_inline)) static inline void prefetch_leaf_end(const mpd_dump_reader *self,
                                                                    const mpd_raw_stack *stack) {
    for (size_t i = 0; i < MPD_MIN(stack->count, 4); i++)
        mpd_map_prefetch(&self->address_by_pc, mpd_load(stack->addresses + 8 * i, 8));
}

static mpd_status collect_stack(mpd_dump_reader *self, mpd_raw_stack stack) {
    uint32_t *row = mpd_map_at(&self->stack_by_id, stack.id);
    MPD_TRY_ALLOC(row, self->err);
    if (*row != MPD_NONE) {
        const mpd_raw_stack *known = &self->stacks.items[*row];
        if (known->count != stack.count ||
            memcmp(known->addresses, stack.addresses, 8 * stack.count) != 0)
            return mpd_cursor_fail(&self->dump.stacks, "two stacks have id %" PRIu64, stack.id);
        return MPD_OK;
    }
    *row = (uint32_t)self->stacks.count;
    MPD_TRY_ALLOC(mpd_vec_push(&self->stacks, stack), self->err);
    for (size_t i = 0; i < stack.count; i++) {
        uint64_t pc = mpd_load(stack.addresses + 8 * i, 8);
        uint32_t known = mpd_map_get(&self->address_by_pc, pc);
        if (known == MPD_NONE)
            MPD_TRY(add_address(self, pc));
        if (i == 1) /* the allocator's caller */
            self->symbols.items[known == MPD_NONE ? self->symbols.count - 1 : known].detail =
                self->has_histograms ? MPD_WITH_LAYOUT : MPD_WITH_TYPE;
    }
    self->longest_stack = MPD_MAX(self->longest_stack, stack.count);
    mpd_source_consumed(self->reading->source, 16 + 8 * stack.count);
    return MPD_OK;
}

static mpd_status collect_stacks(mpd_dump_reader *self) {
    mpd_raw_stack batch[MPD_PREFETCH_DISTANCE];
    for (size_t left = self->dump.stack_count, count; left; left -= count) {
        count = MPD_MIN(left, MPD_COUNT_OF(batch));
        for (size_t i = 0; i < count; i++) {
            MPD_TRY(mpd_dump_next_stack(&self->dump, &batch[i]));
            mpd_map_prefetch(&self->stack_by_id, batch[i].id);
            prefetch_leaf_end(self, &batch[i]);
        }
        for (size_t i = 0; i < count; i++)
            MPD_TRY(collect_stack(self, batch[i]));
    }
    return MPD_OK;
}

/* Frames share the pointers to their files, which spares tidying a path for each. */
static bool add_place(mpd_dump_reader *self, uint32_t location, const mpd_symbol_frame *frame) {
    mpd_builder *builder = &self->reading->builder;
    uint32_t *file = mpd_map_at(&self->file_by_path, (uintptr_t)frame->file);
    if (file && *file == MPD_NONE)
        *file = mpd_builder_file(builder, frame->file);
    return file && *file != MPD_NONE &&
           mpd_builder_place(builder, location, *file, frame->function->line + frame->line_offset);
}

static bool intern_chain(mpd_dump_reader *self, mpd_raw_address *at, const mpd_symbol *symbol) {
    mpd_builder *builder = &self->reading->builder;
    self->locations.count = 0;
    for (size_t i = 0; i < symbol->frame_count; i++) {
        const mpd_symbol_frame *frame = &symbol->frames[i];
        mpd_location location = {mpd_builder_function(builder, frame->function), frame->line_offset,
                                 frame->column, i + 1 < symbol->frame_count};
        uint32_t row =
            location.function == MPD_NONE ? MPD_NONE : mpd_builder_location(builder, location);
        if (row == MPD_NONE || !mpd_vec_push(&self->locations, row) ||
            (frame->file && !add_place(self, row, frame)))
            return false;
    }
    mpd_local_id id = {symbol->frames[symbol->frame_count - 1].function->guid, symbol->link_guid};
    if (id.link_guid && !mpd_vec_push(&builder->tables.local_ids, id))
        return false;
    at->chain = mpd_builder_chain(builder, self->locations.items, self->locations.count);
    at->frame_count = (uint32_t)symbol->frame_count;
    return at->chain != MPD_NONE;
}

/* Every frame of an address makes it a call site of that frame's function, but for the innermost
 * frame of a leaf, which is the allocation itself. */
static bool use_address(mpd_dump_reader *self, uint32_t row, bool is_leaf) {
    mpd_builder *builder = &self->reading->builder;
    mpd_raw_address *at = &self->addresses.items[row];
    if (at->chain == MPD_NONE && !intern_chain(self, at, &self->symbols.items[row]))
        return false;
    at->was_leaf |= is_leaf;
    at->was_caller |= !is_leaf;
    const mpd_chain *chain = &mpd_builder_tables(builder)->chains.items[at->chain];
    for (size_t i = is_leaf; i < chain->count; i++) {
        uint32_t stack = mpd_builder_stack(builder, &at->chain, 1);
        uint32_t record_of = mpd_builder_tables(builder)->locations.items[chain->items[i]].function;
        if (stack == MPD_NONE || mpd_builder_call_site(builder, stack, record_of) == MPD_NONE)
            return false;
    }
    return true;
}

/* Sets `chains` to those of the stack's addresses that have frames. */
static mpd_status translate_stack(mpd_dump_reader *self, const mpd_raw_stack *stack) {
    self->chains.count = self->listed.count = 0;
    MPD_TRY_ALLOC(mpd_vec_reserve(&self->chains, stack->count) &&
                      mpd_vec_reserve(&self->listed, stack->count),
                  self->err);
    uint64_t frame_count = 0;
    for (size_t i = 0; i < stack->count; i++) {
        uint32_t row = mpd_map_get(&self->address_by_pc, mpd_load(stack->addresses + 8 * i, 8));
        if (row == MPD_NONE)
            return mpd_cursor_fail(&self->dump.stacks, "it changed while it was being read");
        const mpd_raw_address *at = &self->addresses.items[row];
        bool is_leaf = self->chains.count == 0;
        if (!at->was_caller && !(is_leaf && at->was_leaf)) {
            if (self->symbols.items[row].frame_count == 0)
                continue;
            MPD_TRY_ALLOC(use_address(self, row, is_leaf), self->err);
        }
        frame_count += at->frame_count;
        self->chains.items[self->chains.count++] = at->chain;
        self->listed.items[self->listed.count++] = (uint32_t)self->first_listed_address + row;
    }
    if (frame_count > MPD_MAX_STACK_FRAMES)
        return mpd_fail(self->err, MPD_E_LIMIT,
                        "byte %zu: a call stack has more than the limit of %zu frames; lower "
                        "malloc_context_size in MEMPROF_OPTIONS",
                        self->dump.blocks.position, MPD_MAX_STACK_FRAMES);
    return MPD_OK;
}

/* The runtime writes stacks in the order of their blocks, which spares a lookup. */
static uint32_t stack_of_block(const mpd_dump_reader *self, size_t block, uint64_t stack_id) {
    if (block < self->stacks.count && self->stacks.items[block].id == stack_id)
        return (uint32_t)block;
    return mpd_map_get(&self->stack_by_id, stack_id);
}

static mpd_status read_block(mpd_dump_reader *self, size_t block, uint64_t *addresses_left) {
    mpd_reading *reading = self->reading;
    uint64_t stack_id = 0;
    mpd_counters counters = {0};
    size_t start = self->dump.blocks.position;
    MPD_TRY(mpd_dump_next_block(&self->dump, &stack_id, &counters, &self->histogram));
    uint32_t row = stack_of_block(self, block, stack_id);
    if (row == MPD_NONE)
        return mpd_cursor_fail(&self->dump.blocks, "no stack has id %" PRIu64, stack_id);
    const mpd_raw_stack *raw = &self->stacks.items[row];
    if (row + MPD_PREFETCH_DISTANCE < self->stacks.count) {
        mpd_prefetch(raw[MPD_PREFETCH_DISTANCE].addresses, 8 * raw[MPD_PREFETCH_DISTANCE].count);
        prefetch_leaf_end(self, raw + 2);
    }
    if (raw->count > *addresses_left)
        return mpd_cursor_fail(&self->dump.blocks, "its blocks repeat the same stacks endlessly");
    *addresses_left -= raw->count;
    MPD_TRY(translate_stack(self, raw));
    mpd_source_consumed(reading->source, self->dump.blocks.position - start + 8 * raw->count);
    MPD_TRY_ALLOC(mpd_raw_note_ends(self, raw, &counters), self->err);
    if (self->chains.count == 0)
        return MPD_OK;
    uint32_t stack = mpd_builder_stack(&reading->builder, self->chains.items, self->chains.count);
    MPD_TRY_ALLOC(stack != MPD_NONE &&
                      mpd_builder_entry(&reading->builder, stack, MPD_USUAL_RECORDS, &counters, 1),
                  self->err);
    MPD_TRY_ALLOC(!reading->listing ||
                      mpd_raw_listing_add(reading->listing, stack_id, &self->listed, &counters),
                  self->err);
    return MPD_OK;
}

static bool list_addresses(mpd_dump_reader *self, mpd_raw_listing *listing) {
    listing->version = self->dump.version;
    listing->segments.count = 0;
    self->first_listed_address = listing->addresses.count;
    for (size_t i = 0; i < self->symbols.count; i++) {
        const mpd_symbol *symbol = &self->symbols.items[i];
        mpd_frame *frames = mpd_arena_array(&listing->storage, mpd_frame, symbol->frame_count);
        if (!frames ||
            !mpd_vec_push(&listing->addresses, (mpd_listed_address){frames, symbol->frame_count}))
            return false;
        for (size_t j = 0; j < symbol->frame_count; j++)
            frames[j] = (mpd_frame){symbol->frames[j].function->guid, symbol->frames[j].line_offset,
                                    symbol->frames[j].column, j + 1 < symbol->frame_count};
    }
    return mpd_vec_append(&listing->segments, self->segments, self->dump.segment_count);
}

/* Every address of every stack is looked up, and a sparse table seldom needs a second probe. */
static bool size_maps(mpd_dump_reader *self) {
    enum {
        ROOM_FOR_ADDRESSES = 8192
    };
    size_t stacks = self->dump.stack_count;
    return mpd_map_reserve(&self->stack_by_id, stacks) &&
           mpd_map_reserve(&self->address_by_pc, MPD_MIN(stacks, ROOM_FOR_ADDRESSES));
}

/* A program is built with histograms or without, so its first block tells. */
static mpd_status look_for_histograms(mpd_dump_reader *self) {
    mpd_dump copy = self->dump;
    uint64_t stack_id = 0;
    mpd_counters counters = {0};
    if (copy.block_count)
        MPD_TRY(mpd_dump_next_block(&copy, &stack_id, &counters, &self->histogram));
    self->has_histograms = counters.histogram_size != 0;
    return MPD_OK;
}

/* Separate runs are loaded at different addresses, unless address randomization is off. Libraries
 * come and go, so only the program and the next segment count. */
static bool note_address_space(mpd_dump_reader *self) {
    const mpd_segment *next = &self->segments[self->dump.segment_count > 1];
    uint64_t key[] = {self->segments->start, self->segments->end, next->start};
    self->reading->gaps.dumps++;
    return mpd_intern_add(&self->reading->gaps.address_spaces, key, sizeof key) != MPD_NONE;
}

static mpd_status read_dump(mpd_dump_reader *self, bool is_last) {
    enum {
        REUSES_PER_BYTE = 8
    }; /* the runtime gives each block a stack of its own */
    mpd_reading *reading = self->reading;
    MPD_TRY(read_segments(self));
    MPD_TRY_ALLOC(size_maps(self) && note_address_space(self), self->err);
    MPD_TRY(look_for_histograms(self));
    MPD_TRY(collect_stacks(self));
    MPD_TRY(mpd_symbolizer_resolve(reading->symbolizer, self->symbols.items, self->symbols.count,
                                   is_last && reading->is_only_input, self->err));
    MPD_TRY(mpd_raw_name_frameless(self));
    MPD_TRY_ALLOC(!reading->listing || list_addresses(self, reading->listing), self->err);
    uint64_t addresses_left = (uint64_t)reading->source->size * REUSES_PER_BYTE;
    for (size_t i = 0; i < self->dump.block_count; i++)
        MPD_TRY(read_block(self, i, &addresses_left));
    for (size_t i = 0; i < self->dump.segment_count; i++) {
        const mpd_loaded_module *module = &self->modules[i];
        MPD_TRY_ALLOC(!module->binary || !*module->build_id ||
                          mpd_builder_build_id(&reading->builder, module->build_id),
                      self->err);
    }
    reading->version = MPD_MAX(reading->version, self->dump.version);
    return MPD_OK;
}

mpd_status mpd_read_raw(mpd_reading *reading, mpd_error *err) {
    MPD_TRY(mpd_source_load(reading->source, err));
    mpd_cursor file = mpd_cursor_over(reading->source->data, reading->source->size, "", err);
    bool main_lacks_frames = false;
    while (mpd_cursor_left(&file)) {
        mpd_dump_reader self = {.reading = reading, .err = err};
        MPD_TRY(mpd_dump_open(&self.dump, &file));
        mpd_status status = read_dump(&self, mpd_cursor_left(&file) == 0);
        main_lacks_frames |= self.main_lacks_frames;
        free_dump_reader(&self);
        MPD_TRY(status);
    }
    /* The binary may have debug info for the profiling runtime alone. */
    if (main_lacks_frames && mpd_builder_tables(&reading->builder)->entries.count == 0)
        return mpd_fail(err, MPD_E_BINARY,
                        "none of its %" PRIu64 " call stacks has a frame with debug info; compile "
                        "with -g, or with -gmlt -fdebug-info-for-profiling",
                        reading->gaps.dropped_contexts);
    return MPD_OK;
}
