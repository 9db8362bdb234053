/* A profile's locations as the matcher sees them, with their stack ids and perhaps moved by
 * salvage, and stacks read as lists of those ids. */
#ifndef MPD_MATCHER_HASHED_FRAMES_H
#define MPD_MATCHER_HASHED_FRAMES_H

#include "format/profile.h"

typedef struct mpd_place {
    mpd_frame frame;
    uint64_t id;
} mpd_place;

typedef struct mpd_places {
    const mpd_tables *tables;
    mpd_place *items; /* one for each location */
} mpd_places;

/* Stack ids, innermost first. */
typedef struct mpd_ids {
    const uint64_t *items;
    size_t count;
} mpd_ids;

typedef struct mpd_move {
    uint32_t location;
    mpd_place place;
} mpd_move;

typedef MPD_VEC(mpd_move) mpd_moves;

static inline mpd_place mpd_place_of(mpd_frame frame) {
    return (mpd_place){frame, mpd_context_id(&frame, 1)};
}

/* False if memory ran out. Free `items` when done. */
bool mpd_places_start(mpd_places *places, const mpd_tables *tables);

/* Exchanges the places with those of the moves, so a second call undoes the first. */
void mpd_places_swap(mpd_places *places, mpd_moves *moves);

/* The locations that the profile has at a position, inlined or not. */
mpd_run mpd_locations_at(const mpd_tables *tables, uint32_t function, uint32_t line_offset,
                         uint32_t column);

/* Steps through the locations of a stack. */
typedef struct mpd_stack_walk {
    const mpd_chain *all_chains;
    const uint32_t *chains, *locations;
    uint32_t chains_left, locations_left;
} mpd_stack_walk;

static inline mpd_stack_walk mpd_walk_stack(const mpd_tables *tables, const mpd_stack *stack) {
    return (mpd_stack_walk){tables->chains.items, stack->items, NULL, stack->count, 0};
}

/* MPD_NONE at the end. */
static inline uint32_t mpd_next_location(mpd_stack_walk *walk) {
    while (walk->locations_left == 0) {
        if (walk->chains_left == 0)
            return MPD_NONE;
        const mpd_chain *chain = &walk->all_chains[*walk->chains++];
        walk->chains_left--;
        walk->locations = chain->items;
        walk->locations_left = chain->count;
    }
    walk->locations_left--;
    return *walk->locations++;
}

static inline uint32_t mpd_first_location(const mpd_tables *tables, const mpd_stack *stack) {
    mpd_stack_walk walk = mpd_walk_stack(tables, stack);
    return mpd_next_location(&walk);
}

/* Orders the rest of a walk against a key; 0 if it starts with the key. */
int mpd_compare_with_key(const mpd_places *places, mpd_stack_walk walk, mpd_ids key);

/* Orders stacks by their ids, a prefix first. `shared`, unless NULL, gets how many ids agree. */
int mpd_compare_stacks(const mpd_places *places, const mpd_stack *a, const mpd_stack *b,
                       uint32_t *shared);

uint64_t mpd_placed_context_id(const mpd_places *places, const mpd_stack *stack);

#endif
