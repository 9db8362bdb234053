/* The distinct return addresses of a dump. Each of the file's is looked up once. */
#include "base/pages.h"
#include "base/parallel.h"
#include "base/search.h"
#include "reader/raw/dump_reader.h"

enum {
    ROOM_FOR_ADDRESSES = 4096, /* a sparse table seldom needs a second probe */
    LARGE_SECTION_SIZE = 16 << 20
};

static bool number_stack(mpd_raw_worker *worker, const uint8_t *addresses, size_t count,
                         uint32_t *numbers) {
    for (size_t depth = 0; depth < count; depth++) {
        uint64_t pc = mpd_load(addresses + 8 * depth, 8);
        numbers[depth] = mpd_map_get(&worker->number_by_pc, pc);
        if (numbers[depth] != MPD_NONE)
            continue;
        uint32_t *number = mpd_map_at(&worker->number_by_pc, pc);
        if (!number || !mpd_vec_push(&worker->seen, (struct mpd_seen_address){pc, false}))
            return false;
        numbers[depth] = *number = (uint32_t)worker->seen.count - 1;
    }
    if (count > 1)
        worker->seen.items[numbers[1]].calls_allocator = true;
    return true;
}

static mpd_status number_slice(void *user, size_t first, size_t end, unsigned thread,
                               mpd_error *err) {
    const mpd_dump_reader *self = user;
    const mpd_raw_pairing *pairs = &self->pairing;
    const uint8_t *file = self->dump.stacks.data;
    mpd_raw_worker *worker = &self->workers[thread];
    self->worker_of_slice[first / self->slice_size] = (uint8_t)thread;
    MPD_TRY_ALLOC(mpd_map_reserve(&worker->number_by_pc, MPD_MIN(pairs->count, ROOM_FOR_ADDRESSES)),
                  err);
    for (size_t i = first; i < end; i++) {
        /* Stacks differ most near the leaf, so those addresses are the least likely to be cached.
         */
        if (i + MPD_PREFETCH_DISTANCE < end) {
            mpd_prefetch(file + pairs->stack_at[i + MPD_PREFETCH_DISTANCE],
                         8 * mpd_raw_stack_depth(pairs, i + MPD_PREFETCH_DISTANCE) + 1);
            for (size_t depth = 1; depth < MPD_MIN(mpd_raw_stack_depth(pairs, i + 2), 4); depth++)
                mpd_map_prefetch(&worker->number_by_pc,
                                 mpd_load(file + pairs->stack_at[i + 2] + 8 * depth, 8));
        }
        MPD_TRY_ALLOC(number_stack(worker, file + pairs->stack_at[i], mpd_raw_stack_depth(pairs, i),
                                   self->numbers + pairs->addresses_before[i]),
                      err);
    }
    if (mpd_cursor_left(&self->dump.stacks) >= LARGE_SECTION_SIZE)
        mpd_source_release(pairs->source, pairs->stack_at[first], pairs->stack_at[end - 1]);
    return MPD_OK;
}

static uint32_t segment_of(const mpd_dump_reader *self, uint64_t pc) {
    size_t after = 0;
    MPD_SEARCH(after, 0, self->dump.segment_count, self->by_start[after].start < pc);
    return after && pc <= self->by_start[after - 1].end ? self->by_start[after - 1].index
                                                        : MPD_NONE;
}

static bool add_address(mpd_dump_reader *self, uint64_t pc) {
    uint32_t segment = segment_of(self, pc);
    mpd_raw_address added = {.chain = MPD_NONE, .segment = segment, .gap = MPD_NONE};
    mpd_symbol symbol = {0};
    if (segment != MPD_NONE) {
        symbol.binary = self->modules[segment].binary;
        symbol.address = pc - self->modules[segment].bias;
    }
    return mpd_vec_push(&self->addresses, added) && mpd_vec_push(&self->symbols, symbol);
}

/* A program is built with histograms or without, so its first block tells. */
static bool has_histograms(const mpd_dump *dump) {
    mpd_cursor blocks = dump->blocks;
    uint64_t stack_id;
    return dump->block_count && mpd_dump_skip_block(dump, &blocks, &stack_id) == MPD_OK &&
           blocks.position - dump->blocks.position > MPD_RAW_BLOCK_SIZE;
}

/* Ordered by address, all later steps walk through the binary and our tables in one direction. */
static bool join_workers(mpd_dump_reader *self, mpd_keyed_row *seen) {
    mpd_detail detail = has_histograms(&self->dump) ? MPD_WITH_LAYOUT : MPD_WITH_TYPE;
    size_t count = 0;
    for (uint32_t thread = 0; thread < self->threads; thread++) {
        mpd_raw_worker *worker = &self->workers[thread];
        mpd_map_free(&worker->number_by_pc);
        if (!(worker->row_by_number = mpd_new_array(uint32_t, worker->seen.count)))
            return false;
        for (uint32_t i = 0; i < worker->seen.count; i++)
            seen[count++] = (mpd_keyed_row){worker->seen.items[i].pc, thread, i};
    }
    if (!mpd_sort_keyed_rows_on(self->threads, seen, count) ||
        !mpd_vec_reserve(&self->addresses, count) || !mpd_vec_reserve(&self->symbols, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const mpd_raw_worker *worker = &self->workers[seen[i].low];
        if ((i == 0 || seen[i].high != seen[i - 1].high) && !add_address(self, seen[i].high))
            return false;
        worker->row_by_number[seen[i].index] = (uint32_t)self->addresses.count - 1;
        if (worker->seen.items[seen[i].index].calls_allocator)
            self->symbols.items[self->symbols.count - 1].detail = detail;
    }
    return true;
}

mpd_status mpd_raw_collect_addresses(mpd_dump_reader *self) {
    self->workers = mpd_new_array(mpd_raw_worker, self->threads);
    self->worker_of_slice = mpd_new_array(uint8_t, self->pairing.count / self->slice_size + 1);
    self->numbers =
        mpd_array_to_fill(uint32_t, self->pairing.addresses_before[self->pairing.count]);
    MPD_TRY_ALLOC(self->numbers && self->workers && self->worker_of_slice, self->err);
    MPD_TRY(mpd_parallel_slices(self->pairing.count, self->slice_size, self->threads, number_slice,
                                self, self->err));
    size_t count = 0;
    for (unsigned i = 0; i < self->threads; i++)
        count += self->workers[i].seen.count;
    mpd_keyed_row *seen = mpd_array_to_fill(mpd_keyed_row, count);
    bool done = seen && join_workers(self, seen);
    free(seen);
    return done ? MPD_OK : mpd_out_of_memory(self->err);
}
