#include "format/raw_listing.h"

bool mpd_raw_listing_add(mpd_raw_listing *listing, uint64_t stack_id, const mpd_u32s *addresses,
                         const mpd_counters *counters) {
    mpd_u32s key = {0};
    bool made = mpd_vec_append(&key, addresses->items, addresses->count) &&
                mpd_vec_push(&key, (uint32_t)stack_id) &&
                mpd_vec_push(&key, (uint32_t)(stack_id >> 32));
    uint32_t index =
        made ? mpd_intern_add(&listing->block_keys, key.items, key.count * sizeof *key.items)
             : MPD_NONE;
    free(key.items);
    if (index == MPD_NONE)
        return false;
    mpd_listed_block fresh = {
        .addresses = {listing->block_keys.keys.items[index].data, (uint32_t)addresses->count, 0}};
    if (index == listing->blocks.count && !mpd_vec_push(&listing->blocks, fresh))
        return false;
    return mpd_counters_grow_and_add(&listing->blocks.items[index].counters, counters, 1,
                                     &listing->storage);
}

void mpd_raw_listing_free(mpd_raw_listing *listing) {
    if (!listing)
        return;
    free(listing->segments.items);
    free(listing->addresses.items);
    free(listing->blocks.items);
    mpd_intern_free(&listing->block_keys);
    mpd_arena_free(&listing->storage);
    free(listing);
}
