#include "matcher/hashed_frames.h"

#include "base/search.h"
#include "format/ids.h"

bool mpd_hashed_frames_start(mpd_hashed_frames *hashed_frames, const mpd_tables *tables) {
    *hashed_frames =
        (mpd_hashed_frames){tables, mpd_new_array(mpd_hashed_frame, tables->locations.count)};
    for (uint32_t i = 0; hashed_frames->items && i < tables->locations.count; i++)
        hashed_frames->items[i] = mpd_hashed_frame_of(mpd_frame_at(tables, i));
    return hashed_frames->items != NULL;
}

void mpd_hashed_frames_swap(mpd_hashed_frames *hashed_frames, mpd_moves *moves) {
    for (size_t i = 0; i < moves->count; i++) {
        mpd_move *move = &moves->items[i];
        mpd_hashed_frame old = hashed_frames->items[move->location];
        hashed_frames->items[move->location] = move->hashed;
        move->hashed = old;
    }
}

static int compare_position(const mpd_location *row, uint32_t function, uint64_t position) {
    return row->function != function ? MPD_ORDER(row->function, function)
                                     : MPD_ORDER(mpd_pair(row->line_offset, row->column), position);
}

mpd_range mpd_locations_at(const mpd_tables *tables, uint32_t function, uint32_t line_offset,
                           uint32_t column) {
    const mpd_location *rows = tables->locations.items;
    uint64_t position = mpd_pair(line_offset, column);
    size_t first;
    MPD_SEARCH(first, 0, tables->locations.count,
               compare_position(&rows[first], function, position) < 0);
    size_t end = first;
    while (end < tables->locations.count && compare_position(&rows[end], function, position) == 0)
        end++;
    return (mpd_range){(uint32_t)first, (uint32_t)(end - first)};
}

int mpd_compare_with_key(const mpd_hashed_frames *hashed_frames, mpd_stack_walk walk, mpd_ids key) {
    for (size_t i = 0; i < key.count; i++) {
        uint32_t location = mpd_next_location(&walk);
        if (location == MPD_NONE)
            return -1;
        if (hashed_frames->items[location].id != key.items[i])
            return MPD_ORDER(hashed_frames->items[location].id, key.items[i]);
    }
    return 0;
}

static mpd_stack_walk walk_from(const mpd_tables *tables, const mpd_stack *stack, uint32_t chain) {
    return mpd_walk_stack(tables, &(mpd_stack){stack->items + chain, stack->count - chain, 0});
}

int mpd_compare_stacks(const mpd_hashed_frames *hashed_frames, const mpd_stack *a,
                       const mpd_stack *b, uint32_t *shared) {
    /* Equal chains need no look at their frames; different ones may still hold the same ids. */
    uint32_t chains = mpd_sequence_shared(a, b);
    mpd_stack_walk left = walk_from(hashed_frames->tables, a, chains);
    mpd_stack_walk right = walk_from(hashed_frames->tables, b, chains);
    if (shared)
        *shared = (uint32_t)mpd_stack_frame_count(hashed_frames->tables,
                                                  &(mpd_stack){a->items, chains, 0});
    for (;;) {
        uint32_t x = mpd_next_location(&left);
        uint32_t y = mpd_next_location(&right);
        if (x == MPD_NONE || y == MPD_NONE)
            return (x != MPD_NONE) - (y != MPD_NONE);
        if (hashed_frames->items[x].id != hashed_frames->items[y].id)
            return MPD_ORDER(hashed_frames->items[x].id, hashed_frames->items[y].id);
        if (shared)
            ++*shared;
    }
}

uint64_t mpd_hashed_context_id(const mpd_hashed_frames *hashed_frames, const mpd_stack *stack) {
    mpd_blake3 hash;
    mpd_blake3_start(&hash);
    mpd_stack_walk walk = mpd_walk_stack(hashed_frames->tables, stack);
    for (uint32_t location; (location = mpd_next_location(&walk)) != MPD_NONE;)
        mpd_hash_frame(&hash, &hashed_frames->items[location].frame);
    return mpd_blake3_finish(&hash);
}
