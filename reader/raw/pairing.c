/* Finds the stack of each block. The runtime writes both in one order, which spares a lookup. */
#include "base/pages.h"
#include "base/parallel.h"
#include "reader/raw/dump_reader.h"

enum {
    RELEASED_AT_ONCE = 16 << 20,
    REUSES_PER_BYTE = 8 /* the runtime gives each block a stack of its own */
};

typedef struct pairing {
    mpd_dump_reader *reader;
    mpd_raw_run *run;
    uint64_t *wanted_ids, *ids; /* of each block's stack, and of each stack */
    uint64_t greatest_id;
} pairing;

static void *large_array(size_t count, size_t item_size) {
    return mpd_with_huge_pages(calloc(count + 1, item_size), count * item_size);
}

static mpd_status scan_blocks(const pairing *self, mpd_error *err) {
    mpd_dump *dump = &self->run->dump;
    mpd_run_span span = MPD_RUN_SPAN_INIT;
    mpd_cursor blocks = dump->blocks;
    blocks.err = err;
    for (size_t i = 0; i < dump->block_count; i++) {
        self->run->block_at[i] = blocks.position;
        MPD_TRY(mpd_dump_skip_block(dump, &blocks, &self->wanted_ids[i]));
        mpd_run_span_add(&span, dump, self->run->block_at[i]);
    }
    dump->run_ms = mpd_run_span_ms(&span);
    return MPD_OK;
}

static mpd_status scan_stacks(pairing *self, mpd_error *err) {
    mpd_dump_reader *reader = self->reader;
    mpd_cursor stacks = self->run->dump.stacks;
    stacks.err = err;
    for (size_t i = 0, released = stacks.position; i < self->run->dump.stack_count; i++) {
        mpd_raw_stack stack;
        MPD_TRY(mpd_dump_next_stack(&stacks, &stack));
        if (stack.count >= MPD_NONE)
            return mpd_cursor_fail(&stacks, "a stack has %zu addresses", stack.count);
        self->ids[i] = stack.id;
        self->greatest_id = MPD_MAX(self->greatest_id, stack.id);
        self->run->stacks[i].count = (uint32_t)stack.count;
        reader->stack_at[i] = (size_t)(stack.addresses - stacks.data);
        reader->longest_stack = MPD_MAX(reader->longest_stack, stack.count);
        if (stacks.position - released >= RELEASED_AT_ONCE) {
            mpd_source_release(reader->reading->source, released, stacks.position);
            released = stacks.position;
        }
    }
    return MPD_OK;
}

static mpd_status scan(void *user, size_t job, unsigned worker, mpd_error *err) {
    (void)worker;
    return job == 0 ? scan_stacks(user, err) : scan_blocks(user, err);
}

/* The runtime counts its stacks, so a bitmap tells whether an id repeats. */
static mpd_status check_order(const pairing *self, bool *is_usual, mpd_error *err) {
    size_t count = self->run->dump.stack_count;
    *is_usual = count == self->run->dump.block_count && self->greatest_id / 64 <= count + 1024 &&
                memcmp(self->ids, self->wanted_ids, count * sizeof *self->ids) == 0;
    if (!*is_usual)
        return MPD_OK;
    uint64_t *seen = mpd_new_array(uint64_t, self->greatest_id / 64 + 1);
    MPD_TRY_ALLOC(seen, err);
    for (size_t i = 0; i < count; i++) {
        uint64_t bit = (uint64_t)1 << self->ids[i] % 64;
        *is_usual &= !(seen[self->ids[i] / 64] & bit);
        seen[self->ids[i] / 64] |= bit;
    }
    free(seen);
    return MPD_OK;
}

static mpd_status index_stacks(const pairing *self, mpd_map *stack_by_id) {
    const size_t *stack_at = self->reader->stack_at;
    const mpd_stack *stacks = self->run->stacks;
    mpd_cursor place = self->run->dump.stacks;
    for (uint32_t i = 0; i < self->run->dump.stack_count; i++) {
        uint32_t *row = mpd_map_at(stack_by_id, self->ids[i]);
        MPD_TRY_ALLOC(row, place.err);
        *row = *row == MPD_NONE ? i : *row;
        place.position = stack_at[i];
        if (stacks[*row].count != stacks[i].count ||
            memcmp(place.data + stack_at[*row], place.data + stack_at[i],
                   8 * (size_t)stacks[i].count) != 0)
            return mpd_cursor_fail(&place, "two stacks have id %" PRIu64, self->ids[i]);
    }
    return MPD_OK;
}

/* Each block's stack is first put aside in its `wanted_ids` and its tag. */
static mpd_status pair_by_id(const pairing *self, mpd_map *stack_by_id) {
    mpd_raw_run *run = self->run;
    mpd_cursor place = run->dump.blocks;
    uint64_t addresses_left = (uint64_t)self->reader->reading->source->size * REUSES_PER_BYTE;
    MPD_TRY(index_stacks(self, stack_by_id));
    for (size_t i = 0; i < run->count; i++) {
        uint32_t row = mpd_map_get(stack_by_id, self->wanted_ids[i]);
        place.position = run->block_at[i];
        if (row == MPD_NONE)
            return mpd_cursor_fail(&place, "no stack has id %" PRIu64, self->wanted_ids[i]);
        if (run->stacks[row].count > addresses_left)
            return mpd_cursor_fail(&place, "its blocks repeat the same stacks endlessly");
        addresses_left -= run->stacks[i].tag = run->stacks[row].count;
        self->wanted_ids[i] = self->reader->stack_at[row];
    }
    for (size_t i = 0; i < run->count; i++) {
        run->stacks[i].count = run->stacks[i].tag;
        self->reader->stack_at[i] = self->wanted_ids[i];
    }
    return MPD_OK;
}

static bool make_room(mpd_raw_run *run) {
    size_t total = 0;
    for (size_t i = 0; i < run->count; i++)
        total += run->stacks[i].count;
    uint32_t *items = mpd_arena_array(&run->storage, uint32_t, total);
    for (uint32_t i = 0; items && i < run->count; items += run->stacks[i++].count) {
        run->stacks[i].items = items;
        run->stacks[i].tag = i;
    }
    return items != NULL;
}

static mpd_status pair(pairing *self, mpd_map *stack_by_id, mpd_error *err) {
    bool is_usual = false;
    MPD_TRY(mpd_parallel_for(2, self->reader->threads, scan, self, err));
    MPD_TRY(check_order(self, &is_usual, err));
    if (!is_usual)
        MPD_TRY(pair_by_id(self, stack_by_id));
    MPD_TRY_ALLOC(make_room(self->run), err);
    return MPD_OK;
}

mpd_status mpd_raw_pair_blocks(mpd_dump_reader *self) {
    mpd_raw_run *run = self->run;
    size_t most = MPD_MAX(run->dump.block_count, run->dump.stack_count);
    if (most >= MPD_NONE)
        return mpd_fail(self->err, MPD_E_LIMIT, "byte %zu: a dump has 2^32 stacks or more",
                        run->dump.blocks.position);
    run->count = run->dump.block_count;
    run->stacks = large_array(most, sizeof *run->stacks);
    run->block_at = large_array(run->count, sizeof *run->block_at);
    self->stack_at = large_array(most, sizeof *self->stack_at);
    pairing state = {self, run, large_array(run->count, 8), large_array(most, 8), 0};
    mpd_map stack_by_id = {0};
    mpd_status status =
        run->stacks && run->block_at && self->stack_at && state.wanted_ids && state.ids
            ? pair(&state, &stack_by_id, self->err)
            : mpd_out_of_memory(self->err);
    mpd_map_free(&stack_by_id);
    free(state.wanted_ids);
    free(state.ids);
    return status;
}
