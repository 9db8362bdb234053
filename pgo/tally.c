#include "pgo/tally.h"

mpd_pgo_listing *mpd_pgo_tally_next(mpd_pgo_tally *tally, uint64_t options) {
    enum {
        FREE_NAMES = 16 << 10
    };
    mpd_pgo_listing *listing = &tally->listing;
    /* Many binaries that share most of their functions must not each keep a copy of the names. */
    if (listing->name_cache.weight > FREE_NAMES + 4 * tally->sum.totals.count)
        mpd_pgo_name_cache_free(&listing->name_cache);
    mpd_pgo_listing_clear(listing);
    listing->wants_vtable_names = options & MPD_PGO_KEEP_VTABLE_NAMES;
    return listing;
}

static void keep_first(const char **kept, const char *name) {
    if (name && (!*kept || strcmp(name, *kept) < 0))
        *kept = name;
}

static bool add_texts(mpd_intern *set, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!mpd_intern_text(set, texts[i]))
            return false;
    }
    return true;
}

bool mpd_pgo_tally_add(mpd_pgo_tally *tally, uint64_t options, const char *name, uint64_t weight,
                       bool has_heap) {
    const mpd_pgo_listing *listing = &tally->listing;
    mpd_pgo_hashes hashes = mpd_pgo_listing_hashes(listing);
    tally->inputs++;
    tally->inputs_without_heap += !has_heap;
    tally->hashes = MPD_MAX(tally->hashes, hashes);
    tally->container = MPD_MAX(tally->container, listing->container);
    if (listing->may_be_either_age && hashes != MPD_PGO_ANY_HASHES && hashes != MPD_PGO_WIDE_HASHES)
        tally->container = MPD_MAX(tally->container, MPD_PGO_WITH_NARROW_HASHES);
    for (int bit = 0; bit < MPD_PGO_KIND_BITS; bit++)
        keep_first(&tally->witnesses[bit][listing->kinds >> bit & 1], name);
    for (size_t i = 0; i < listing->records.count; i++) {
        const mpd_pgo_record *record = &listing->records.items[i];
        if (!(options & MPD_PGO_AS_LISTED ? mpd_pgo_sum_append(&tally->sum, record)
                                          : mpd_pgo_sum_add(&tally->sum, record, weight, name)))
            return false;
    }
    return add_texts(&tally->binary_ids, listing->binary_ids.items, listing->binary_ids.count) &&
           add_texts(&tally->vtable_names, listing->vtable_names.items,
                     listing->vtable_names.count);
}

static bool add_set(mpd_intern *set, const mpd_intern *other) {
    for (size_t i = 0; i < other->keys.count; i++) {
        if (!mpd_intern_text(set, other->keys.items[i].data))
            return false;
    }
    return true;
}

bool mpd_pgo_tally_absorb(mpd_pgo_tally *tally, mpd_pgo_tally *other) {
    if (tally->inputs == 0) {
        mpd_pgo_tally_free(tally);
        *tally = *other;
        *other = (mpd_pgo_tally){0};
        return true;
    }
    tally->inputs += other->inputs;
    tally->inputs_without_heap += other->inputs_without_heap;
    tally->hashes = MPD_MAX(tally->hashes, other->hashes);
    tally->container = MPD_MAX(tally->container, other->container);
    for (int bit = 0; bit < MPD_PGO_KIND_BITS; bit++) {
        keep_first(&tally->witnesses[bit][0], other->witnesses[bit][0]);
        keep_first(&tally->witnesses[bit][1], other->witnesses[bit][1]);
    }
    bool has_memory = mpd_pgo_sum_absorb(&tally->sum, &other->sum) &&
                      add_set(&tally->binary_ids, &other->binary_ids) &&
                      add_set(&tally->vtable_names, &other->vtable_names);
    mpd_pgo_tally_free(other);
    return has_memory;
}

void mpd_pgo_tally_free(mpd_pgo_tally *tally) {
    mpd_pgo_listing_free(&tally->listing);
    mpd_pgo_sum_free(&tally->sum);
    mpd_intern_free(&tally->binary_ids);
    mpd_intern_free(&tally->vtable_names);
    *tally = (mpd_pgo_tally){0};
}
