#include "summary/parts.h"

#include "base/bins.h"
#include "base/cursor.h"
#include "summary/context_rows.h"

enum {
    ROWS_IN_A_PART = 8 << 10,
    MAX_PARTS = 4096
};

/* A polynomial in a chain's frames, so that a stack's hash does not depend on where inlining cuts
 * it into chains. */
typedef struct chain_hash {
    uint64_t value, scale;
} chain_hash;

typedef struct dealer {
    mpd_bins bins;
    bool ignores_lines;
    mpd_buffer bytes;
    mpd_error *err;

    /* Of the side that is being dealt. */
    const mpd_ranking *ranking;
    int side;
    chain_hash *hashes;
} dealer;

static uint64_t scramble(uint64_t value) {
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15U;
    return value ^ value >> 29;
}

static chain_hash hash_chain(const dealer *self, uint32_t chain) {
    const uint64_t base = 0xd1342543de82ef95U;
    size_t count;
    const mpd_frame *frames = mpd_ranking_call(self->ranking, chain, &count);
    chain_hash hash = {0, 1};
    for (size_t i = 0; i < count; i++) {
        uint64_t place =
            mpd_pair(self->ignores_lines ? 0 : frames[i].line_offset, frames[i].column);
        hash.value = hash.value * base + scramble(frames[i].function ^ scramble(place));
        hash.scale *= base;
    }
    return hash;
}

static size_t part_of(const dealer *self, const mpd_rank_row *row) {
    uint64_t hash = 0;
    for (size_t i = 0; i < row->call_count; i++)
        hash = hash * self->hashes[row->calls[i]].scale + self->hashes[row->calls[i]].value;
    return scramble(hash) % self->bins.count;
}

static void encode(dealer *self, const mpd_row_sums *summed) {
    const mpd_rank_row *row = &summed->row;
    mpd_buffer *bytes = &self->bytes;
    const uint64_t figures[] = {(uint64_t)self->side,
                                summed->serial,
                                row->main_class,
                                row->allocations,
                                row->bytes,
                                summed->total_lifetime,
                                summed->total_density,
                                row->usage.peak_bytes,
                                row->usage.live_bytes,
                                row->usage.held_bytes,
                                row->call_count,
                                row->histogram_size};
    bytes->count = 0;
    for (size_t i = 0; i < MPD_COUNT_OF(figures); i++)
        mpd_put_varint(bytes, figures[i]);
    for (size_t i = 0; i < row->call_count; i++)
        mpd_put_varint(bytes, row->calls[i]);
    for (size_t i = 0; i < row->histogram_size; i++)
        mpd_put_varint(bytes, row->histogram[i]);
}

/* Gives the row and its side; NULL if memory ran out. */
static const mpd_row_sums *decode(mpd_cursor *cursor, const mpd_ranking *const *rankings,
                                  mpd_arena *storage, int *side) {
    *side = mpd_cursor_varint(cursor) != 0;
    const mpd_ranking *ranking = rankings[*side];
    size_t serial = mpd_cursor_varint(cursor);
    mpd_context_sums sums = {.has_class = mpd_profile_has_classes(ranking->profile)};
    sums.class = (mpd_class)mpd_cursor_varint(cursor);
    sums.allocations = mpd_cursor_varint(cursor);
    sums.bytes = mpd_cursor_varint(cursor);
    sums.lifetime = mpd_cursor_varint(cursor);
    sums.density = mpd_cursor_varint(cursor);
    sums.usage.peak_bytes = mpd_cursor_varint(cursor);
    sums.usage.live_bytes = mpd_cursor_varint(cursor);
    sums.usage.held_bytes = mpd_cursor_varint(cursor);
    size_t call_count = mpd_cursor_varint_count(cursor, 1);
    size_t histogram_size = mpd_cursor_varint_count(cursor, 1);

    mpd_row_sums *summed = mpd_arena_array(storage, mpd_row_sums, 1);
    uint32_t *calls = mpd_arena_array(storage, uint32_t, call_count);
    uint64_t *histogram =
        histogram_size ? mpd_arena_array(storage, uint64_t, histogram_size) : NULL;
    if (!summed || !calls || (histogram_size && !histogram))
        return NULL;
    for (size_t i = 0, limit = mpd_ranking_call_count(ranking); i < call_count; i++)
        calls[i] = mpd_cursor_varint_below(cursor, limit, "a call");
    for (size_t i = 0; i < histogram_size; i++)
        histogram[i] = mpd_cursor_varint(cursor);

    mpd_stack stack = {calls, (uint32_t)call_count, 0};
    mpd_site_place place = mpd_find_site(ranking, &stack);
    mpd_row_sums_start(summed, &sums);
    mpd_row_sums_place(summed, ranking, &stack, &place);
    mpd_row_sums_set_key(summed, &ranking->options);
    summed->serial = serial;
    summed->row.calls = calls;
    summed->row.call_count = call_count;
    summed->row.histogram = histogram;
    summed->row.histogram_size = histogram_size;
    return summed;
}

static mpd_status deal_context(void *user, const mpd_row_sums *summed, mpd_error *err) {
    dealer *self = user;
    encode(self, summed);
    MPD_TRY_ALLOC(!self->bytes.failed, err);
    return mpd_bins_add(&self->bins, part_of(self, &summed->row), self->bytes.items,
                        self->bytes.count, err);
}

static mpd_status deal_side(dealer *self, const mpd_ranking *ranking, int side) {
    size_t chain_count = mpd_ranking_call_count(ranking);
    self->ranking = ranking;
    self->side = side;
    self->hashes = mpd_new_array(chain_hash, chain_count);
    MPD_TRY_ALLOC(self->hashes, self->err);
    for (uint32_t chain = 0; chain < chain_count; chain++)
        self->hashes[chain] = hash_chain(self, chain);
    mpd_status status = mpd_each_row_sums(ranking, true, deal_context, self, self->err);
    free(self->hashes);
    return status;
}

static mpd_status give_part(dealer *self, const mpd_ranking *const *rankings,
                            mpd_part_row_fn *take_row, mpd_part_end_fn *end_part, void *user) {
    mpd_cursor cursor =
        mpd_cursor_over(self->bytes.items, self->bytes.count, "the scratch file", self->err);
    mpd_arena storage = {0};
    bool done = true;
    while (done && cursor.status == MPD_OK && mpd_cursor_left(&cursor)) {
        int side = 0;
        const mpd_row_sums *summed = decode(&cursor, rankings, &storage, &side);
        done = summed && take_row(user, side, summed);
    }
    done = done && end_part(user);
    mpd_arena_free(&storage);
    return done ? cursor.status : mpd_out_of_memory(self->err);
}

mpd_status mpd_each_part(const mpd_ranking *const rankings[MPD_SIDES], bool ignores_lines,
                         mpd_part_row_fn *take_row, mpd_part_end_fn *end_part, void *user,
                         mpd_error *err) {
    dealer self = {.ignores_lines = ignores_lines, .err = err};
    size_t rows = rankings[MPD_BEFORE]->row_count + rankings[MPD_AFTER]->row_count;
    mpd_status status =
        mpd_bins_start(&self.bins, MPD_MIN(rows / ROWS_IN_A_PART + 1, MAX_PARTS), err);
    for (int side = 0; status == MPD_OK && side < MPD_SIDES; side++)
        status = deal_side(&self, rankings[side], side);
    for (size_t part = 0; status == MPD_OK && part < self.bins.count; part++) {
        status = mpd_bins_take(&self.bins, part, &self.bytes, err);
        if (status == MPD_OK)
            status = give_part(&self, rankings, take_row, end_part, user);
    }
    mpd_bins_free(&self.bins);
    free(self.bytes.items);
    return status;
}
