/* The runtime writes blocks and stacks in one order, which spares a table of all stacks. */
#include "reader/raw/pairing.h"

#include "base/pages.h"
#include "base/parallel.h"

enum {
    RELEASED_AT_ONCE = 8 << 20,
    REUSES_PER_BYTE = 8 /* the runtime gives each block a stack of its own */
};

static mpd_status scan_blocks(mpd_raw_pairing *self, mpd_error *err) {
    /* Copies, because the other thread writes beside the originals. */
    mpd_cursor blocks = self->blocks;
    mpd_run_span span = self->span;
    size_t *block_at = self->block_at;
    uint64_t *wanted_ids = self->wanted_ids;
    const mpd_dump *dump = self->dump;
    blocks.err = err;
    for (size_t i = 0, count = self->count; i < count; i++) {
        block_at[i] = blocks.position;
        MPD_TRY(mpd_dump_skip_block(dump, &blocks, &wanted_ids[i]));
        mpd_run_span_add(&span, dump, block_at[i]);
    }
    self->blocks = blocks;
    self->span = span;
    return MPD_OK;
}

static mpd_status read_stack(mpd_cursor *stacks, mpd_raw_stack *stack, size_t *longest) {
    MPD_TRY(mpd_dump_next_stack(stacks, stack));
    if (stack->count >= MPD_NONE)
        return mpd_cursor_fail(stacks, "a stack has %zu addresses", stack->count);
    *longest = MPD_MAX(*longest, stack->count);
    return MPD_OK;
}

static void set_stack(const mpd_raw_pairing *self, size_t block, const mpd_raw_stack *stack) {
    self->stack_at[block] = (size_t)(stack->addresses - self->dump->stacks.data);
    self->addresses_before[block + 1] = self->addresses_before[block] + stack->count;
}

static mpd_status scan_stacks(mpd_raw_pairing *self, mpd_error *err) {
    mpd_cursor stacks = self->stacks;
    size_t longest = self->longest_stack;
    stacks.err = err;
    for (size_t i = 0, released = stacks.position; i < self->count; i++) {
        mpd_raw_stack stack;
        MPD_TRY(read_stack(&stacks, &stack, &longest));
        self->ids[i] = stack.id;
        set_stack(self, i, &stack);
        if (stacks.position - released >= RELEASED_AT_ONCE) {
            mpd_source_release(self->source, self->dump->stacks.position, stacks.position);
            released = stacks.position;
        }
    }
    self->stacks = stacks;
    self->longest_stack = longest;
    return MPD_OK;
}

static mpd_status scan_section(void *user, size_t job, unsigned worker, mpd_error *err) {
    (void)worker;
    const mpd_raw_pairing *self = user;
    return job == 0 && self->is_in_order ? scan_stacks(user, err) : scan_blocks(user, err);
}

/* Reads the next batch of blocks and, while they seem to be in order, as many stacks. */
static mpd_status scan_batch(mpd_raw_pairing *self, mpd_error *err) {
    self->count = MPD_MIN(self->blocks_left, self->batch_size);
    self->blocks_left -= self->count;
    return mpd_parallel_for(self->is_in_order ? 2 : 1, self->threads, scan_section, self, err);
}

/* The runtime counts its stacks, so a bitmap tells whether an id repeats. */
static bool batch_is_in_order(const mpd_raw_pairing *self, uint64_t *seen, size_t seen_size) {
    for (size_t i = 0; i < self->count; i++) {
        uint64_t id = self->ids[i];
        uint64_t bit = (uint64_t)1 << id % 64;
        if (id != self->wanted_ids[i] || id / 64 >= seen_size || seen[id / 64] & bit)
            return false;
        seen[id / 64] |= bit;
    }
    return true;
}

static void go_to_first_block(mpd_raw_pairing *self) {
    self->blocks = self->dump->blocks;
    self->stacks = self->dump->stacks;
    self->blocks_left = self->dump->block_count;
}

static mpd_status check_batches(mpd_raw_pairing *self, mpd_error *err) {
    const mpd_dump *dump = self->dump;
    size_t seen_size = dump->stack_count + 1024;
    uint64_t *seen = mpd_new_array(uint64_t, seen_size);
    mpd_status status = seen ? MPD_OK : mpd_out_of_memory(err);
    go_to_first_block(self);
    while (status == MPD_OK && self->blocks_left) {
        status = scan_batch(self, err);
        self->is_in_order =
            status == MPD_OK && self->is_in_order && batch_is_in_order(self, seen, seen_size);
        if (self->batch_size < dump->block_count) {
            mpd_source_release(self->source, dump->blocks.position, self->blocks.position);
            mpd_source_release(self->source, dump->stacks.position, self->stacks.position);
        }
    }
    free(seen);
    return status;
}

static mpd_status index_stacks(mpd_raw_pairing *self, mpd_error *err) {
    mpd_cursor stacks = self->dump->stacks;
    stacks.err = err;
    for (uint32_t i = 0; i < self->dump->stack_count; i++) {
        mpd_raw_stack stack;
        MPD_TRY(read_stack(&stacks, &stack, &self->longest_stack));
        uint32_t *row = mpd_map_at(&self->row_by_id, stack.id);
        MPD_TRY_ALLOC(row && mpd_vec_push(&self->all_stacks, stack), err);
        *row = *row == MPD_NONE ? i : *row;
        const mpd_raw_stack *first = &self->all_stacks.items[*row];
        if (first->count == stack.count &&
            memcmp(first->addresses, stack.addresses, 8 * stack.count) == 0)
            continue;
        stacks.position = (size_t)(stack.addresses - stacks.data);
        return mpd_cursor_fail(&stacks, "two stacks have id %" PRIu64, stack.id);
    }
    return MPD_OK;
}

/* Blocks that share a long stack stand for more than their bytes, so the batch may end early. */
static mpd_status look_up_stacks(mpd_raw_pairing *self, mpd_error *err) {
    mpd_cursor place = self->dump->blocks;
    place.err = err;
    for (size_t i = 0; i < self->count; i++) {
        if (self->addresses_before[i] > self->batch_bytes / sizeof(uint64_t)) {
            self->blocks.position = self->block_at[i];
            self->blocks_left += self->count - i;
            self->count = i;
            break;
        }
        uint32_t row = mpd_map_get(&self->row_by_id, self->wanted_ids[i]);
        place.position = self->block_at[i];
        if (row == MPD_NONE)
            return mpd_cursor_fail(&place, "no stack has id %" PRIu64, self->wanted_ids[i]);
        const mpd_raw_stack *stack = &self->all_stacks.items[row];
        if (stack->count > self->addresses_left)
            return mpd_cursor_fail(&place, "its blocks repeat the same stacks endlessly");
        self->addresses_left -= stack->count;
        set_stack(self, i, stack);
    }
    return MPD_OK;
}

mpd_status mpd_raw_pairing_start(mpd_raw_pairing *pairing, mpd_error *err) {
    mpd_dump *dump = pairing->dump;
    if (MPD_MAX(dump->block_count, dump->stack_count) >= MPD_NONE)
        return mpd_fail(err, MPD_E_LIMIT, "byte %zu: a dump has 2^32 stacks or more",
                        dump->blocks.position);
    size_t bytes = mpd_cursor_left(&dump->blocks) + mpd_cursor_left(&dump->stacks);
    size_t batches = bytes / pairing->batch_bytes + 1;
    size_t size = pairing->batch_size = (dump->block_count + batches - 1) / batches;
    pairing->block_at = mpd_array_to_fill(size_t, size);
    pairing->stack_at = mpd_array_to_fill(size_t, size);
    pairing->addresses_before = mpd_array_to_fill(size_t, size + 1);
    pairing->wanted_ids = mpd_array_to_fill(uint64_t, size);
    pairing->ids = mpd_array_to_fill(uint64_t, size);
    MPD_TRY_ALLOC(pairing->block_at && pairing->stack_at && pairing->addresses_before &&
                      pairing->wanted_ids && pairing->ids,
                  err);
    pairing->addresses_before[0] = 0;
    pairing->span = (mpd_run_span)MPD_RUN_SPAN_INIT;
    pairing->is_in_order = dump->block_count == dump->stack_count;
    pairing->addresses_left = (uint64_t)pairing->source->size * REUSES_PER_BYTE;
    MPD_TRY(check_batches(pairing, err));
    dump->run_ms = mpd_run_span_ms(&pairing->span);
    pairing->has_unused_batch = size == dump->block_count;
    if (!pairing->has_unused_batch)
        go_to_first_block(pairing);
    return pairing->is_in_order ? MPD_OK : index_stacks(pairing, err);
}

mpd_status mpd_raw_pairing_next(mpd_raw_pairing *pairing, mpd_error *err) {
    if (!pairing->has_unused_batch)
        MPD_TRY(scan_batch(pairing, err));
    pairing->has_unused_batch = false;
    return pairing->is_in_order ? MPD_OK : look_up_stacks(pairing, err);
}

void mpd_raw_pairing_free(mpd_raw_pairing *pairing) {
    free(pairing->block_at);
    free(pairing->stack_at);
    free(pairing->addresses_before);
    free(pairing->wanted_ids);
    free(pairing->ids);
    mpd_map_free(&pairing->row_by_id);
    free(pairing->all_stacks.items);
}
