#include "pgo/listing.h"

#include "base/sort.h"

void mpd_pgo_listing_clear(mpd_pgo_listing *listing) {
    listing->kinds = 0;
    listing->container = 0;
    listing->may_be_either_age = false;
    listing->records.count = 0;
    listing->binary_ids.count = 0;
    listing->vtable_names.count = 0;
    mpd_arena_free(&listing->storage);
}

void mpd_pgo_listing_free(mpd_pgo_listing *listing) {
    free(listing->records.items);
    free(listing->binary_ids.items);
    free(listing->vtable_names.items);
    free(listing->scratch.items);
    mpd_arena_free(&listing->storage);
    mpd_pgo_name_cache_free(&listing->name_cache);
}

/* A short function's hash is not a digest, but up to ten codes from 1 to 32, of 6 bits each. */
static bool is_digest(uint64_t hash) {
    if (hash >> 42 == 0)
        return false;
    for (; hash; hash >>= 6) {
        if ((hash & 63) == 0 || (hash & 63) > 32)
            return true;
    }
    return false;
}

mpd_pgo_hashes mpd_pgo_listing_hashes(const mpd_pgo_listing *listing) {
    enum {
        CONVINCING = 4
    }; /* a wide hash looks narrow once in 16 */
    size_t digests = 0;
    for (size_t i = 0; !(listing->kinds & MPD_PGO_IR) && i < listing->records.count; i++) {
        uint64_t hash = listing->records.items[i].hash;
        if (hash >> 60)
            return MPD_PGO_WIDE_HASHES;
        digests += digests < CONVINCING && is_digest(hash);
    }
    return digests == CONVINCING ? MPD_PGO_NARROW_HASHES
           : digests             ? MPD_PGO_PERHAPS_NARROW_HASHES
                                 : MPD_PGO_ANY_HASHES;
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
