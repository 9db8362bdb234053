#include "merge/chain_ranks.h"

#include "format/canonical.h"

/* Frees the keys, and gives the place of each row in their order. */
static uint32_t *rank_by(mpd_keyed_row *keys, size_t count) {
    uint32_t *ranks =
        keys && mpd_sort_keyed_rows(keys, count) ? mpd_new_array(uint32_t, count) : NULL;
    for (uint32_t i = 0; ranks && i < count; i++)
        ranks[keys[i].index] = i;
    free(keys);
    return ranks;
}

static uint32_t *rank_locations(const mpd_tables *tables) {
    mpd_keyed_row *keys = mpd_new_array(mpd_keyed_row, tables->functions.count);
    for (uint32_t i = 0; keys && i < tables->functions.count; i++)
        keys[i] = (mpd_keyed_row){mpd_guid_at(tables, i), 0, i};
    uint32_t *function_ranks = rank_by(keys, tables->functions.count);
    keys = function_ranks ? mpd_new_array(mpd_keyed_row, tables->locations.count) : NULL;
    for (uint32_t i = 0; keys && i < tables->locations.count; i++) {
        mpd_location location = tables->locations.items[i];
        location.function = function_ranks[location.function];
        keys[i] = mpd_location_key(&location, i);
    }
    free(function_ranks);
    return rank_by(keys, tables->locations.count);
}

/* The chains in order, with their old rows as tags. */
static mpd_chain *sort_chains(const mpd_tables *tables, const uint32_t *location_ranks,
                              mpd_arena *storage) {
    mpd_chain *sorted = mpd_arena_array(storage, mpd_chain, tables->chains.count);
    for (uint32_t i = 0; sorted && i < tables->chains.count; i++) {
        const mpd_chain *chain = &tables->chains.items[i];
        uint32_t *items = mpd_arena_array(storage, uint32_t, chain->count);
        if (!items)
            return NULL;
        for (uint32_t j = 0; j < chain->count; j++)
            items[j] = location_ranks[chain->items[j]];
        sorted[i] = (mpd_chain){items, chain->count, i};
    }
    return sorted && mpd_sort_sequences(sorted, tables->chains.count, tables->locations.count, 1)
               ? sorted
               : NULL;
}

uint32_t *mpd_chain_ranks(const mpd_tables *tables) {
    mpd_arena storage = {0};
    uint32_t *location_ranks = rank_locations(tables);
    const mpd_chain *sorted = location_ranks ? sort_chains(tables, location_ranks, &storage) : NULL;
    uint32_t *ranks = sorted ? mpd_new_array(uint32_t, tables->chains.count) : NULL;
    for (uint32_t i = 0; ranks && i < tables->chains.count; i++)
        ranks[sorted[i].tag] = i;
    free(location_ranks);
    mpd_arena_free(&storage);
    return ranks;
}
