/* Raw profiles. Each dump takes two passes: one collects its distinct addresses, which are then
 * symbolized together, and one turns its blocks into contexts. */
#include "base/search.h"
#include "reader/raw/dump.h"
#include "reader/reading.h"
#include "reader/symbolize/symbolizer.h"

#include <stdio.h>

/* One distinct return address of a dump. */
typedef struct address {
    uint32_t chain;       /* MPD_NONE if it has no frames or has not been used yet */
    uint32_t frame_count; /* 0 until it has been used */
    uint32_t gap;         /* the module that has no binary, or MPD_NONE */
    bool was_leaf, was_caller;
} address;

typedef struct placed_segment {
    uint64_t start, end;
    uint32_t index;
} placed_segment;

/* What lasts for one dump. */
typedef struct dump_reader {
    mpd_reading *reading;
    mpd_error *err;
    mpd_dump dump;
    mpd_segment *segments;
    mpd_loaded_module *modules;
    placed_segment *by_start;
    mpd_map address_by_pc, stack_by_id;
    MPD_VEC(address) addresses;
    MPD_VEC(mpd_symbol) symbols; /* one for each address */
    MPD_VEC(mpd_raw_stack) stacks;
    size_t first_listed_address;
    mpd_u32s chains, listed, locations;
    mpd_u64s histogram;
} dump_reader;

static void free_dump_reader(dump_reader *self) {
    free(self->segments);
    free(self->modules);
    free(self->by_start);
    mpd_map_free(&self->address_by_pc);
    mpd_map_free(&self->stack_by_id);
    free(self->addresses.items);
    free(self->symbols.items);
    free(self->stacks.items);
    free(self->chains.items);
    free(self->listed.items);
    free(self->locations.items);
    free(self->histogram.items);
}

static int compare_starts(const void *left, const void *right) {
    const placed_segment *a = left;
    const placed_segment *b = right;
    return a->start != b->start ? MPD_ORDER(a->start, b->start) : MPD_ORDER(a->index, b->index);
}

static mpd_status read_segments(dump_reader *self) {
    size_t count = self->dump.segment_count;
    self->segments = mpd_new_array(mpd_segment, count);
    self->modules = mpd_new_array(mpd_loaded_module, count);
    self->by_start = mpd_new_array(placed_segment, count);
    MPD_TRY_ALLOC(self->segments && self->modules && self->by_start, self->err);
    for (uint32_t i = 0; i < count; i++) {
        MPD_TRY(mpd_dump_next_segment(&self->dump, &self->segments[i]));
        self->by_start[i] = (placed_segment){self->segments[i].start, self->segments[i].end, i};
    }
    mpd_sort(self->by_start, count, sizeof *self->by_start, compare_starts);
    return mpd_symbolizer_match(self->reading->symbolizer, self->segments, count,
                                self->dump.version > 2, self->modules, self->err);
}

static uint32_t segment_of(const dump_reader *self, uint64_t pc) {
    size_t after = 0;
    MPD_SEARCH(after, 0, self->dump.segment_count, self->by_start[after].start < pc);
    return after && pc <= self->by_start[after - 1].end ? self->by_start[after - 1].index
                                                        : MPD_NONE;
}

static uint32_t gap_of(const dump_reader *self, uint32_t segment) {
    const mpd_loaded_module *module = &self->modules[segment];
    const char *id = self->segments[segment].build_id;
    char name[512];
    snprintf(name, sizeof name, "%s%s%s%s", *id ? id : "without a build id",
             module->path ? " at " : "", module->path ? module->path : "",
             segment == 0 ? ", the program" : "");
    uint32_t gap = mpd_gaps_module(&self->reading->gaps, name);
    if (gap != MPD_NONE)
        self->reading->gaps.modules.items[gap].is_serious |= segment == 0 || module->was_given;
    return gap;
}

static mpd_status add_address(dump_reader *self, uint64_t pc) {
    address added = {.chain = MPD_NONE, .gap = MPD_NONE};
    mpd_symbol symbol = {0};
    uint32_t segment = segment_of(self, pc);
    if (segment != MPD_NONE && self->modules[segment].binary) {
        symbol.binary = self->modules[segment].binary;
        symbol.address = pc - self->modules[segment].bias;
    } else if (segment != MPD_NONE) {
        added.gap = gap_of(self, segment);
        MPD_TRY_ALLOC(added.gap != MPD_NONE, self->err);
    }
    uint32_t *row = mpd_map_at(&self->address_by_pc, pc);
    MPD_TRY_ALLOC(row && mpd_vec_push(&self->addresses, added) &&
                      mpd_vec_push(&self->symbols, symbol),
                  self->err);
    *row = (uint32_t)self->addresses.count - 1;
    return MPD_OK;
}

/* Stacks differ most near the leaf, so those addresses are the least likely to be in the cache. */
__attribute__((always_inline)) static inline void prefetch_leaf_end(const dump_reader *self,
                                                                    const mpd_raw_stack *stack) {
    for (size_t i = 0; i < MPD_MIN(stack->count, 4); i++)
        mpd_map_prefetch(&self->address_by_pc, mpd_load(stack->addresses + 8 * i, 8));
}

static mpd_status collect_stack(dump_reader *self, mpd_raw_stack stack) {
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
        if (mpd_map_get(&self->address_by_pc, pc) == MPD_NONE)
            MPD_TRY(add_address(self, pc));
    }
    mpd_source_consumed(self->reading->source, 16 + 8 * stack.count);
    return MPD_OK;
}

static mpd_status collect_stacks(dump_reader *self) {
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

static bool intern_chain(dump_reader *self, address *at, const mpd_symbol *symbol) {
    mpd_builder *builder = &self->reading->builder;
    self->locations.count = 0;
    for (size_t i = 0; i < symbol->frame_count; i++) {
        const mpd_symbol_frame *frame = &symbol->frames[i];
        mpd_location location = {mpd_builder_function(builder, frame->function), frame->line_offset,
                                 frame->column, i + 1 < symbol->frame_count};
        uint32_t row =
            location.function == MPD_NONE ? MPD_NONE : mpd_builder_location(builder, location);
        if (row == MPD_NONE || !mpd_vec_push(&self->locations, row))
            return false;
    }
    at->chain = mpd_builder_chain(builder, self->locations.items, self->locations.count);
    at->frame_count = (uint32_t)symbol->frame_count;
    return at->chain != MPD_NONE;
}

/* Every frame of an address makes it a call site of that frame's function, but for the innermost
 * frame of a leaf, which is the allocation itself. */
static bool use_address(dump_reader *self, uint32_t row, bool is_leaf) {
    mpd_builder *builder = &self->reading->builder;
    address *at = &self->addresses.items[row];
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

static void note_gap(dump_reader *self, uint32_t gap) {
    mpd_gaps *gaps = &self->reading->gaps;
    mpd_module_gap *module = &gaps->modules.items[gap];
    if (module->last_stack == gaps->current_stack)
        return;
    module->last_stack = gaps->current_stack;
    module->stacks++;
    module->allocating += self->chains.count == 0;
}

/* Sets `chains` to those of the stack's addresses that have frames. */
static mpd_status translate_stack(dump_reader *self, const mpd_raw_stack *stack) {
    self->chains.count = self->listed.count = 0;
    self->reading->gaps.current_stack++;
    MPD_TRY_ALLOC(mpd_vec_reserve(&self->chains, stack->count) &&
                      mpd_vec_reserve(&self->listed, stack->count),
                  self->err);
    uint64_t frame_count = 0;
    for (size_t i = 0; i < stack->count; i++) {
        uint32_t row = mpd_map_get(&self->address_by_pc, mpd_load(stack->addresses + 8 * i, 8));
        if (row == MPD_NONE)
            return mpd_cursor_fail(&self->dump.stacks, "it changed while it was being read");
        const address *at = &self->addresses.items[row];
        bool is_leaf = self->chains.count == 0;
        if (!at->was_caller && !(is_leaf && at->was_leaf)) {
            if (self->symbols.items[row].frame_count == 0) {
                if (at->gap != MPD_NONE)
                    note_gap(self, at->gap);
                continue;
            }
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
static uint32_t stack_of_block(const dump_reader *self, size_t block, uint64_t stack_id) {
    if (block < self->stacks.count && self->stacks.items[block].id == stack_id)
        return (uint32_t)block;
    return mpd_map_get(&self->stack_by_id, stack_id);
}

static mpd_status read_block(dump_reader *self, size_t block, uint64_t *addresses_left) {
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
    if (self->chains.count == 0) {
        reading->gaps.dropped_contexts++;
        reading->gaps.dropped_bytes =
            mpd_add_saturating(reading->gaps.dropped_bytes, counters.values[MPD_TOTAL_SIZE]);
        return MPD_OK;
    }
    uint32_t stack = mpd_builder_stack(&reading->builder, self->chains.items, self->chains.count);
    MPD_TRY_ALLOC(stack != MPD_NONE &&
                      mpd_builder_entry(&reading->builder, stack, MPD_USUAL_RECORDS, &counters, 1),
                  self->err);
    MPD_TRY_ALLOC(!reading->listing ||
                      mpd_raw_listing_add(reading->listing, stack_id, &self->listed, &counters),
                  self->err);
    return MPD_OK;
}

static bool list_addresses(dump_reader *self, mpd_raw_listing *listing) {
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
static bool size_maps(dump_reader *self) {
    enum {
        ROOM_FOR_ADDRESSES = 8192
    };
    size_t stacks = self->dump.stack_count;
    return mpd_map_reserve(&self->stack_by_id, stacks) &&
           mpd_map_reserve(&self->address_by_pc, MPD_MIN(stacks, ROOM_FOR_ADDRESSES));
}

static mpd_status read_dump(dump_reader *self, bool is_last) {
    enum {
        REUSES_PER_BYTE = 8
    }; /* the runtime gives each block a stack of its own */
    mpd_reading *reading = self->reading;
    MPD_TRY(read_segments(self));
    MPD_TRY_ALLOC(size_maps(self), self->err);
    MPD_TRY(collect_stacks(self));
    MPD_TRY(mpd_symbolizer_resolve(reading->symbolizer, self->symbols.items, self->symbols.count,
                                   is_last && reading->is_only_input, self->err));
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

/* Separate runs are loaded at different addresses, unless address randomization is off. */
static bool has_same_segments(const mpd_dump *a, const mpd_dump *b) {
    size_t size = mpd_cursor_left(&a->segments);
    return size == mpd_cursor_left(&b->segments) &&
           memcmp(a->segments.data + a->segments.position, b->segments.data + b->segments.position,
                  size) == 0;
}

mpd_status mpd_read_raw(mpd_reading *reading, mpd_error *err) {
    MPD_TRY(mpd_source_load(reading->source, err));
    mpd_cursor file = mpd_cursor_over(reading->source->data, reading->source->size, "", err);
    for (mpd_dump previous = {0}; mpd_cursor_left(&file);) {
        dump_reader self = {.reading = reading, .err = err};
        MPD_TRY(mpd_dump_open(&self.dump, &file));
        reading->gaps.repeated_dumps +=
            previous.version && has_same_segments(&previous, &self.dump);
        previous = self.dump;
        mpd_status status = read_dump(&self, mpd_cursor_left(&file) == 0);
        free_dump_reader(&self);
        MPD_TRY(status);
    }
    if (reading->gaps.dropped_contexts && mpd_builder_tables(&reading->builder)->entries.count == 0)
        return mpd_fail(err, MPD_E_BINARY,
                        "none of its %" PRIu64 " call stacks has a frame with debug info; compile "
                        "with -g, or with -gmlt -fdebug-info-for-profiling",
                        reading->gaps.dropped_contexts);
    return MPD_OK;
}
