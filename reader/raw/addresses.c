/* The distinct return addresses of a dump. Each of the file's is looked up once. */
#include "base/pages.h"
#include "base/parallel.h"
#include "base/search.h"
#include "reader/raw/dump_reader.h"

enum {
    /* Numbers of addresses. A sparse table seldom needs a second probe, and growing it in small
     * steps costs more than filling it. */
    ROOM_FOR_FEW = 4096,
    ROOM_FOR_MANY = 65536,
    LARGE_SECTION_SIZE = 16 << 20,
    RELEASED_AT_ONCE = 4 << 20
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

static mpd_status number_slice(const mpd_dump_reader *self, size_t first, size_t end,
                               unsigned thread, mpd_error *err) {
    const mpd_raw_pairing *pairs = &self->pairing;
    const uint8_t *file = self->dump.stacks.data;
    mpd_raw_worker *worker = &self->workers[thread];
    self->worker_of_slice[first / self->slice_size] = (uint8_t)thread;
    size_t room = worker->seen.count < ROOM_FOR_FEW ? ROOM_FOR_FEW : ROOM_FOR_MANY;
    MPD_TRY_ALLOC(mpd_map_reserve(&worker->number_by_pc, MPD_MIN(pairs->count, room)), err);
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
    /* From the start, because reading one page may bring back megabytes of those before it. */
    if (mpd_cursor_left(&self->dump.stacks) >= LARGE_SECTION_SIZE &&
        (end == pairs->count ||
         pairs->stack_at[first] / RELEASED_AT_ONCE != pairs->stack_at[end] / RELEASED_AT_ONCE))
        mpd_source_release(pairs->source, self->dump.stacks.position, pairs->stack_at[end - 1]);
    return MPD_OK;
}

static uint32_t segment_of(const mpd_dump_reader *self, uint64_t pc) {
    size_t after = 0;
    MPD_SEARCH(after, 0, self->dump.segment_count, self->by_start[after].start < pc);
    return after && pc <= self->by_start[after - 1].end ? self->by_start[after - 1].index
                                                        : MPD_NONE;
}

/* A program is built with histograms or without, so its first block tells. */
static bool has_histograms(const mpd_dump *dump) {
    mpd_cursor blocks = dump->blocks;
    uint64_t stack_id;
    return dump->block_count && mpd_dump_skip_block(dump, &blocks, &stack_id) == MPD_OK &&
           blocks.position - dump->blocks.position > MPD_RAW_BLOCK_SIZE;
}

typedef struct distinct_addresses {
    mpd_dump_reader *reader;
    mpd_keyed_row *rows; /* of each, the address and then its mpd_detail */
} distinct_addresses;

static mpd_status place_addresses(void *user, size_t first, size_t end, unsigned thread,
                                  mpd_error *err) {
    (void)thread, (void)err;
    const distinct_addresses *distinct = user;
    const mpd_dump_reader *self = distinct->reader;
    for (size_t row = first; row < end; row++) {
        uint64_t pc = distinct->rows[row].high;
        uint32_t segment = segment_of(self, pc);
        const mpd_loaded_module *module = segment == MPD_NONE ? NULL : &self->modules[segment];
        self->addresses.items[row] =
            (mpd_raw_address){.chain = MPD_NONE, .segment = segment, .gap = MPD_NONE};
        self->symbols.items[row] = (mpd_symbol){.binary = module ? module->binary : NULL,
                                                .address = module ? pc - module->bias : 0,
                                                .detail = (mpd_detail)distinct->rows[row].low};
    }
    return MPD_OK;
}

/* Ordered by address, all later steps walk through the binary and our tables in one direction. */
static bool join_workers(mpd_dump_reader *self, mpd_keyed_row *seen) {
    mpd_detail detail = has_histograms(&self->dump) ? MPD_WITH_LAYOUT : MPD_WITH_TYPE;
    size_t count = 0, distinct = 0;
    for (uint32_t thread = 0; thread < self->threads; thread++) {
        mpd_raw_worker *worker = &self->workers[thread];
        mpd_map_free(&worker->number_by_pc);
        if (!(worker->row_by_number = mpd_array_to_fill(uint32_t, worker->seen.count)))
            return false;
        for (uint32_t i = 0; i < worker->seen.count; i++) {
            const struct mpd_seen_address *address = &worker->seen.items[i];
            seen[count++] = (mpd_keyed_row){
                address->pc, mpd_pair(address->calls_allocator ? detail : MPD_FRAMES_ONLY, thread),
                i};
        }
    }
    if (!mpd_sort_keyed_rows_on(self->threads, seen, count))
        return false;
    /* The last sighting of an address asks for the most detail. */
    for (size_t i = 0; i < count; i++) {
        mpd_keyed_row row = seen[i];
        distinct += distinct == 0 || row.high != seen[distinct - 1].high;
        seen[distinct - 1] = (mpd_keyed_row){row.high, row.low >> 32, 0};
        self->workers[(uint32_t)row.low].row_by_number[row.index] = (uint32_t)distinct - 1;
    }
    if (!mpd_vec_reserve(&self->addresses, distinct) || !mpd_vec_reserve(&self->symbols, distinct))
        return false;
    self->addresses.count = self->symbols.count = distinct;
    return mpd_parallel_slices(distinct, 4 * self->slice_size, self->threads, place_addresses,
                               &(distinct_addresses){self, seen}, NULL) == MPD_OK;
}

/* The first job opens the program's debug info while the others read the stacks. */
static mpd_status open_or_number(void *user, size_t job, unsigned thread, mpd_error *err) {
    const mpd_dump_reader *self = user;
    if (job > 0)
        return number_slice(self, (job - 1) * self->slice_size,
                            MPD_MIN(job * self->slice_size, self->pairing.count), thread, err);
    if (self->threads > 1)
        mpd_symbolizer_prepare(self->reading->symbolizer, &self->modules[0]);
    return MPD_OK;
}

mpd_status mpd_raw_collect_addresses(mpd_dump_reader *self) {
    self->workers = mpd_new_array(mpd_raw_worker, self->threads);
    self->worker_of_slice = mpd_new_array(uint8_t, self->pairing.count / self->slice_size + 1);
    self->numbers =
        mpd_array_to_fill(uint32_t, self->pairing.addresses_before[self->pairing.count]);
    MPD_TRY_ALLOC(self->numbers && self->workers && self->worker_of_slice, self->err);
    size_t slices = (self->pairing.count + self->slice_size - 1) / self->slice_size;
    MPD_TRY(mpd_parallel_for(1 + slices, self->threads, open_or_number, self, self->err));
    size_t count = 0;
    for (unsigned i = 0; i < self->threads; i++)
        count += self->workers[i].seen.count;
    mpd_keyed_row *seen = mpd_array_to_fill(mpd_keyed_row, count);
    bool done = seen && join_workers(self, seen);
    free(seen);
    return done ? MPD_OK : mpd_out_of_memory(self->err);
}
