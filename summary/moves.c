/* A stack's shape is its functions and columns. A row that an edit moved keeps its shape,
 * so only rows of one shape can pair up. Since an edit keeps lines in order, they
 * pair up in the order of their lines. */
#include "summary/moves.h"

/* One side of a pair, taken out to be paired anew. */
typedef struct candidate {
    uint32_t shape, pair, side;
    uint64_t block_size;
    mpd_sequence lines;
    const mpd_row_sums *summed; /* NULL once it has a partner */
} candidate;

typedef struct mover {
    mpd_pairing *pairing;
    mpd_intern shapes;
    mpd_u32s shape_of_pair, spelling;
    uint8_t *lone_sides; /* for each shape, bit N if a row of side N has no partner */
    MPD_VEC(candidate) candidates;
    mpd_arena storage;
} mover;

static mpd_sequence stack_of(const mover *self, size_t pair) {
    const mpd_interned *key = &self->pairing->stacks.keys.items[pair];
    return (mpd_sequence){key->data, (uint32_t)(key->size / sizeof(uint32_t)), 0};
}

static mpd_frame_key frame_at(const mover *self, size_t number) {
    return *(const mpd_frame_key *)self->pairing->frames.keys.items[number].data;
}

static bool find_frame_shapes(mover *self) {
    mpd_pairing *pairing = self->pairing;
    for (size_t i = pairing->shape_of_frame.count; i < pairing->frames.keys.count; i++) {
        mpd_frame_key frame = frame_at(self, i);
        frame.line_offset = 0;
        uint32_t shape = mpd_intern_add(&pairing->frame_shapes, &frame, sizeof frame);
        if (shape == MPD_NONE || !mpd_vec_push(&pairing->shape_of_frame, shape))
            return false;
    }
    return true;
}

static bool find_shapes(mover *self) {
    const mpd_row_pairs *pairs = &self->pairing->pairs;
    self->lone_sides = mpd_new_array(uint8_t, pairs->count);
    if (!self->lone_sides || !find_frame_shapes(self))
        return false;
    for (size_t i = 0; i < pairs->count; i++) {
        mpd_sequence stack = stack_of(self, i);
        if (!mpd_vec_reserve(&self->spelling, stack.count))
            return false;
        for (uint32_t depth = 0; depth < stack.count; depth++)
            self->spelling.items[depth] = self->pairing->shape_of_frame.items[stack.items[depth]];
        uint32_t shape =
            mpd_intern_add(&self->shapes, self->spelling.items, stack.count * sizeof(uint32_t));
        if (shape == MPD_NONE || !mpd_vec_push(&self->shape_of_pair, shape))
            return false;
        const mpd_row_sums *const *sides = pairs->items[i].sides;
        if (!sides[MPD_BEFORE] || !sides[MPD_AFTER])
            self->lone_sides[shape] |= sides[MPD_BEFORE] ? 1U << MPD_BEFORE : 1U << MPD_AFTER;
    }
    return true;
}

static bool take_apart(mover *self, uint32_t index) {
    mpd_sequence stack = stack_of(self, index);
    uint32_t *lines = mpd_arena_array(&self->storage, uint32_t, stack.count);
    if (!lines)
        return false;
    /* Offsets are signed, and sequences compare without a sign. */
    for (uint32_t depth = 0; depth < stack.count; depth++)
        lines[depth] = frame_at(self, stack.items[depth]).line_offset ^ 0x80000000U;
    mpd_row_pair *pair = &self->pairing->pairs.items[index];
    for (uint32_t side = 0; side < MPD_SIDES; side++) {
        const mpd_row_sums *summed = pair->sides[side];
        if (!summed)
            continue;
        candidate taken = {.shape = self->shape_of_pair.items[index],
                           .pair = index,
                           .side = side,
                           .block_size = summed->row.bytes / MPD_MAX(summed->row.allocations, 1),
                           .lines = {lines, stack.count, 0},
                           .summed = summed};
        if (!mpd_vec_push(&self->candidates, taken))
            return false;
        pair->sides[side] = NULL;
    }
    return true;
}

static bool take_candidates(mover *self) {
    const unsigned both_sides = (1U << MPD_SIDES) - 1;
    for (uint32_t i = 0; i < self->shape_of_pair.count; i++) {
        if (self->lone_sides[self->shape_of_pair.items[i]] == both_sides && !take_apart(self, i))
            return false;
    }
    return true;
}

static int compare_kinds(const candidate *a, const candidate *b) {
    return a->shape != b->shape ? MPD_ORDER(a->shape, b->shape)
                                : MPD_ORDER(a->block_size, b->block_size);
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    int order = compare_kinds(a, b);
    if (!order)
        order = MPD_ORDER(a->side, b->side);
    return order ? order : mpd_sequence_compare(&a->lines, &b->lines);
}

static bool join(mover *self, candidate *before, candidate *after) {
    mpd_row_pair pair = {.change.moved = before->pair != after->pair,
                         .sides = {before->summed, after->summed}};
    before->summed = after->summed = NULL;
    return mpd_vec_push(&self->pairing->pairs, pair);
}

/* Pairs the candidates of each shape and block size, if both sides have equally many. Those that
 * are left forget their block size. */
static bool join_in_order(mover *self) {
    candidate *all = self->candidates.items;
    size_t count = self->candidates.count;
    mpd_sort(all, count, sizeof *all, compare_candidates);
    for (size_t start = 0, end; start < count; start = end) {
        size_t counts[MPD_SIDES] = {0};
        for (end = start; end < count && compare_kinds(&all[start], &all[end]) == 0; end++)
            counts[all[end].side]++;
        size_t joined = counts[MPD_BEFORE] == counts[MPD_AFTER] ? counts[MPD_BEFORE] : 0;
        for (size_t i = start; i < start + joined; i++) {
            if (!join(self, &all[i], &all[i + joined]))
                return false;
        }
    }
    self->candidates.count = 0;
    for (size_t i = 0; i < count; i++) {
        all[i].block_size = 0;
        if (all[i].summed)
            all[self->candidates.count++] = all[i];
    }
    return true;
}

static void put_back_the_rest(mover *self) {
    mpd_row_pairs *pairs = &self->pairing->pairs;
    for (size_t i = 0; i < self->candidates.count; i++) {
        const candidate *left = &self->candidates.items[i];
        pairs->items[left->pair].sides[left->side] = left->summed;
    }
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        if (pairs->items[i].sides[MPD_BEFORE] || pairs->items[i].sides[MPD_AFTER])
            pairs->items[kept++] = pairs->items[i];
    }
    pairs->count = kept;
}

bool mpd_pair_moved_rows(mpd_pairing *pairing) {
    mover self = {.pairing = pairing};
    bool done = find_shapes(&self) && take_candidates(&self);
    /* First by shape and block size, then by shape alone. */
    for (int round = 0; done && round < 2; round++)
        done = join_in_order(&self);
    if (done)
        put_back_the_rest(&self);
    mpd_intern_free(&self.shapes);
    free(self.shape_of_pair.items);
    free(self.spelling.items);
    free(self.lone_sides);
    free(self.candidates.items);
    mpd_arena_free(&self.storage);
    return done;
}
