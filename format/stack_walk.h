/* Reading a stack location by location. */
#ifndef MPD_FORMAT_STACK_WALK_H
#define MPD_FORMAT_STACK_WALK_H

#include "format/tables.h"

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

#endif
