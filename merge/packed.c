/* Each entry is varints: how many chains it shares with the entry before, how many follow, and
 * those; its number of frames; which counters are present; which values differ from those before,
 * and those; the size of its histogram, and its counts. The first entry of each piece of the bin
 * refers to no entry before it, so reading can start there. */
#include "merge/packed.h"

#include "base/cursor.h"

#define ALL_VALUES (((uint64_t)1 << MPD_VALUE_COUNT) - 1)

enum {
    FIXED_FIELDS = 6
};

mpd_packed_run *mpd_packed_run_new(size_t chain_count, size_t most_held) {
    mpd_packed_run *run = mpd_new_array(mpd_packed_run, 1);
    if (!run || mpd_bins_start(&run->bytes, 1, NULL) != MPD_OK) {
        mpd_packed_run_free(run);
        return NULL;
    }
    run->bytes.most_held = most_held;
    run->chain_count = chain_count;
    return run;
}

void mpd_packed_run_free(mpd_packed_run *run) {
    if (!run)
        return;
    mpd_bins_free(&run->bytes);
    free(run->previous_chains.items);
    free(run->encoded.items);
    free(run);
}

static uint8_t *store_values(uint8_t *out, uint64_t *previous, const uint64_t *values,
                             bool stores_all) {
    uint64_t changed = stores_all ? ALL_VALUES : 0;
#pragma GCC unroll 32
    for (int i = 0; i < MPD_VALUE_COUNT; i++)
        changed |= (uint64_t)(values[i] != previous[i]) << i;
    out = mpd_store_varint(out, changed);
    for (; changed; changed &= changed - 1) {
        int i = __builtin_ctzll(changed);
        out = mpd_store_varint(out, previous[i] = values[i]);
    }
    return out;
}

/* Sets `encoded`. */
static mpd_status encode(mpd_packed_run *run, const mpd_entry *entry, bool stands_alone,
                         mpd_error *err) {
    run->encoded.count = 0;
    const mpd_stack *stack = &entry->stack;
    const mpd_counters *counters = &entry->counters;
    mpd_u32s *previous = &run->previous_chains;
    uint32_t shared = stands_alone
                          ? 0
                          : mpd_sequence_shared(
                                stack, &(mpd_stack){previous->items, (uint32_t)previous->count, 0});
    size_t fields =
        (size_t)stack->count + counters->histogram_size + MPD_VALUE_COUNT + FIXED_FIELDS;
    previous->count = shared;
    MPD_TRY_ALLOC(mpd_vec_append(previous, stack->items + shared, stack->count - shared) &&
                      mpd_buffer_reserve(&run->encoded, fields * MPD_LONGEST_VARINT),
                  err);
    uint8_t *out = mpd_store_varint(run->encoded.items, shared);
    out = mpd_store_varint(out, stack->count - shared);
    for (uint32_t depth = shared; depth < stack->count; depth++)
        out = mpd_store_varint(out, stack->items[depth]);
    out = mpd_store_varint(out, entry->frame_count);
    out = mpd_store_varint(out, counters->present);
    out = store_values(out, run->previous_values, counters->values, stands_alone);
    out = mpd_store_varint(out, counters->histogram_size);
    for (uint32_t i = 0; i < counters->histogram_size; i++)
        out = mpd_store_varint(out, counters->histogram[i]);
    run->encoded.count = (size_t)(out - run->encoded.items);
    return MPD_OK;
}

mpd_status mpd_packed_run_add(mpd_packed_run *run, const mpd_entry *entry, mpd_error *err) {
    MPD_TRY(encode(run, entry, false, err));
    if (mpd_bin_would_start_piece(&run->bytes, 0, run->encoded.count))
        MPD_TRY(encode(run, entry, true, err));
    run->count++;
    return mpd_bins_add(&run->bytes, 0, run->encoded.items, run->encoded.count, err);
}

typedef struct unpacker {
    mpd_entry_cursor cursor;
    mpd_packed_run *run;
    const uint32_t *chain_rows; /* NULL leaves the chains as they are */
    mpd_bin_reader pieces;
    mpd_cursor in;
    mpd_entry entry;
    mpd_u32s chains;
    mpd_u64s histogram;
} unpacker;

static mpd_status unpack_stack(unpacker *self) {
    mpd_cursor *in = &self->in;
    mpd_u32s *chains = &self->chains;
    chains->count = mpd_cursor_varint_below(in, chains->count + 1, "a shared depth");
    size_t added = mpd_cursor_varint_count(in, 1);
    MPD_TRY_ALLOC(mpd_vec_reserve(chains, added), in->err);
    for (size_t i = 0; i < added; i++) {
        uint32_t chain = mpd_cursor_varint_below(in, self->run->chain_count, "a chain");
        chains->items[chains->count++] = self->chain_rows ? self->chain_rows[chain] : chain;
    }
    self->entry.stack = (mpd_stack){chains->items, (uint32_t)chains->count, 0};
    self->entry.frame_count = (uint32_t)mpd_cursor_varint(in);
    return MPD_OK;
}

static mpd_status unpack_counters(unpacker *self) {
    mpd_cursor *in = &self->in;
    mpd_counters *counters = &self->entry.counters;
    counters->present = (uint32_t)mpd_cursor_varint(in);
    uint64_t changed = mpd_cursor_varint(in) & ALL_VALUES;
    for (; changed; changed &= changed - 1)
        counters->values[__builtin_ctzll(changed)] = mpd_cursor_varint(in);
    size_t size = mpd_cursor_varint_count(in, 1);
    MPD_TRY_ALLOC(mpd_vec_reserve(&self->histogram, size), in->err);
    for (size_t i = 0; i < size; i++)
        self->histogram.items[i] = mpd_cursor_varint(in);
    counters->histogram_size = (uint32_t)size;
    counters->histogram = size ? self->histogram.items : NULL;
    return in->status;
}

static mpd_status next_entry(mpd_entry_cursor *cursor, const mpd_entry **out, mpd_error *err) {
    unpacker *self = (unpacker *)cursor;
    *out = NULL;
    if (mpd_cursor_left(&self->in) == 0) {
        MPD_TRY(mpd_bin_next(&self->pieces, err));
        if (self->pieces.size == 0)
            return MPD_OK;
        self->in = mpd_cursor_over(self->pieces.data, self->pieces.size, "the scratch file", err);
    }
    self->in.err = err;
    MPD_TRY(unpack_stack(self));
    MPD_TRY(unpack_counters(self));
    *out = &self->entry;
    return MPD_OK;
}

static unpacker unpacker_of(mpd_packed_run *run) {
    return (unpacker){.run = run, .pieces.bins = &run->bytes, .entry.record_of = MPD_USUAL_RECORDS};
}

static void clear_unpacker(unpacker *self) {
    free(self->pieces.room.items);
    free(self->chains.items);
    free(self->histogram.items);
}

static mpd_status start_cursor(mpd_entry_cursor *cursor, const uint32_t *chain_rows,
                               size_t row_count, unsigned threads, mpd_error *err) {
    (void)row_count, (void)threads, (void)err;
    ((unpacker *)cursor)->chain_rows = chain_rows;
    return MPD_OK;
}

static void free_cursor(mpd_entry_cursor *cursor) {
    unpacker *self = (unpacker *)cursor;
    clear_unpacker(self);
    mpd_packed_run_free(self->run);
    free(self);
}

static void free_copy(mpd_entry_cursor *cursor) {
    clear_unpacker((unpacker *)cursor);
    free(cursor);
}

static mpd_entry_cursor *copy_at(const mpd_entry_cursor *cursor, size_t stop) {
    const unpacker *original = (const unpacker *)cursor;
    unpacker *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = unpacker_of(original->run);
    copy->cursor = (mpd_entry_cursor){.next = next_entry, .free = free_copy};
    copy->chain_rows = original->chain_rows;
    copy->pieces.next_piece = stop;
    return &copy->cursor;
}

mpd_entry_cursor *mpd_packed_run_to_cursor(mpd_packed_run *run) {
    unpacker *self = malloc(sizeof *self);
    if (!self) {
        mpd_packed_run_free(run);
        return NULL;
    }
    /* Without a scratch file, packing the run again would free nothing. */
    size_t memory = run->bytes.refusal ? 0 : run->bytes.held_size;
    *self = unpacker_of(run);
    self->cursor = (mpd_entry_cursor){start_cursor, next_entry, free_cursor,
                                      run->count,   memory,     mpd_bin_piece_count(&run->bytes, 0),
                                      copy_at};
    return &self->cursor;
}

static mpd_status each_entry(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err) {
    unpacker self = unpacker_of((mpd_packed_run *)state);
    const mpd_entry *entry = NULL;
    mpd_status status;
    do
        status = next_entry(&self.cursor, &entry, err);
    while (entry && visit(user, entry));
    clear_unpacker(&self);
    return status;
}

static void close_stream(void *state) {
    mpd_packed_run_free(state);
}

mpd_entry_stream mpd_packed_run_to_stream(mpd_packed_run *run) {
    return (mpd_entry_stream){.each = each_entry, .close = close_stream, .state = run};
}
