#include "pgo/read/listing.h"

#include "base/sort.h"

void mpd_pgo_listing_clear(mpd_pgo_listing *listing) {
    listing->kinds = 0;
    listing->version = 0;
    listing->container = 0;
    listing->records.count = 0;
    listing->increments.count = 0;
    listing->has_functions = false;
    listing->hashes = (mpd_pgo_hash_evidence){0};
    listing->binary_ids.count = 0;
    listing->vtable_names.count = 0;
    listing->callee_names.count = 0;
    listing->traces.count = 0;
    listing->traces_seen = 0;
    listing->traces_are_weighted = false;
    listing->wrapped.count = 0;
    listing->lacks_bitmaps = false;
    listing->lacks_functions = false;
    mpd_arena_free(&listing->storage);
}

void mpd_pgo_listing_free(mpd_pgo_listing *listing) {
    free(listing->records.items);
    free(listing->increments.items);
    free(listing->binary_ids.items);
    free(listing->vtable_names.items);
    free(listing->callee_names.items);
    free(listing->traces.items);
    free(listing->wrapped.items);
    free(listing->scratch.items);
    mpd_arena_free(&listing->storage);
    mpd_pgo_name_cache_free(&listing->name_cache);
}

mpd_status mpd_pgo_has_repeated_size(mpd_pgo_listing *listing, const mpd_pgo_site *site,
                                     bool *repeats, mpd_error *err) {
    size_t count = site->value_count;
    *repeats = false;
    if (count < 2)
        return MPD_OK;
    MPD_TRY_ALLOC(mpd_vec_reserve(&listing->scratch, count), err);
    uint64_t *sizes = listing->scratch.items;
    for (size_t i = 0; i < count; i++)
        sizes[i] = site->values[i].value;
    *repeats = mpd_sort_unique(sizes, count, sizeof *sizes, mpd_compare_u64) != count;
    return MPD_OK;
}
