#include "pgo/subtotal.h"

mpd_pgo_listing *mpd_pgo_subtotal_next(mpd_pgo_subtotal *subtotal,
                                       const mpd_read_options *options) {
    enum {
        FREE_NAMES = 16 << 10
    };
    mpd_pgo_listing *listing = &subtotal->listing;
    /* Many binaries that share most of their functions must not each keep a copy of the names. */
    if (listing->name_cache.weight > FREE_NAMES + 4 * subtotal->sum.rows.count)
        mpd_pgo_name_cache_free(&listing->name_cache);
    mpd_pgo_listing_clear(listing);
    subtotal->sum.expected = 0;
    bool is_as_listed = options->pgo_options & MPD_PGO_AS_LISTED;
    listing->known = &subtotal->sum;
    listing->wants_vtable_names = options->pgo_options & MPD_PGO_KEEP_VTABLE_NAMES;
    listing->wants_callee_names = is_as_listed;
    listing->wrapping = is_as_listed                               ? MPD_PGO_KEEP_WRAPPED
                        : options->failure_mode == MPD_FAIL_IF_ANY ? MPD_PGO_REFUSE_WRAPPED
                                                                   : MPD_PGO_DROP_WRAPPED;
    return listing;
}

static void keep_first(const char **kept, const char *name) {
    if (name && (!*kept || strcmp(name, *kept) < 0))
        *kept = name;
}

static bool add_texts(mpd_intern *set, const mpd_pgo_texts *texts) {
    for (size_t i = 0; i < texts->count; i++) {
        if (!mpd_intern_text(set, texts->items[i]))
            return false;
    }
    return true;
}

static bool add_records(mpd_pgo_subtotal *subtotal, bool is_as_listed, const char *name,
                        uint64_t weight) {
    enum {
        AHEAD = 8
    };
    const mpd_pgo_listing *listing = &subtotal->listing;
    /* Increments come first, as a record may give their total another shape. */
    if (!mpd_pgo_sum_increase(&subtotal->sum, listing->increments.items, listing->increments.count,
                              weight, name) ||
        (!is_as_listed &&
         !mpd_pgo_sum_expect(&subtotal->sum, listing->records.items, listing->records.count)))
        return false;
    for (size_t i = 0; i < listing->records.count; i++) {
        const mpd_pgo_record *record = &listing->records.items[i];
        if (i + AHEAD < listing->records.count)
            mpd_pgo_sum_prefetch(&subtotal->sum, record + AHEAD);
        if (!(is_as_listed ? mpd_pgo_sum_append(&subtotal->sum, record)
                           : mpd_pgo_sum_add(&subtotal->sum, record, weight, name)))
            return false;
    }
    if (listing->has_functions)
        keep_first(
            &subtotal->input_with[mpd_pgo_judge_hashes(&listing->hashes, listing->container)],
            name);
    return true;
}

bool mpd_pgo_subtotal_add(mpd_pgo_subtotal *subtotal, const mpd_read_options *options,
                          const char *name, uint64_t weight, bool has_heap) {
    mpd_pgo_listing *listing = &subtotal->listing;
    bool is_as_listed = options->pgo_options & MPD_PGO_AS_LISTED;
    subtotal->inputs++;
    subtotal->inputs_without_heap += !has_heap;
    subtotal->version = MPD_MAX(subtotal->version, listing->version);
    subtotal->container = MPD_MAX(subtotal->container, listing->container);
    for (int bit = 0; bit < MPD_PGO_KIND_BITS; bit++)
        keep_first(&subtotal->witnesses[bit][listing->kinds >> bit & 1], name);
    return add_records(subtotal, is_as_listed, name, weight) &&
           mpd_pgo_reservoir_add(&subtotal->traces, listing, weight, options) &&
           add_texts(&subtotal->binary_ids, &listing->binary_ids) &&
           add_texts(&subtotal->vtable_names, &listing->vtable_names) &&
           add_texts(&subtotal->callee_names, &listing->callee_names);
}

static bool add_set(mpd_intern *set, const mpd_intern *other) {
    for (size_t i = 0; i < other->keys.count; i++) {
        if (!mpd_intern_text(set, other->keys.items[i].data))
            return false;
    }
    return true;
}

bool mpd_pgo_subtotal_absorb(mpd_pgo_subtotal *subtotal, mpd_pgo_subtotal *other) {
    if (subtotal->inputs == 0) {
        mpd_pgo_subtotal_free(subtotal);
        *subtotal = *other;
        *other = (mpd_pgo_subtotal){0};
        return true;
    }
    subtotal->inputs += other->inputs;
    subtotal->inputs_without_heap += other->inputs_without_heap;
    subtotal->version = MPD_MAX(subtotal->version, other->version);
    subtotal->container = MPD_MAX(subtotal->container, other->container);
    for (int bit = 0; bit < MPD_PGO_KIND_BITS; bit++) {
        keep_first(&subtotal->witnesses[bit][0], other->witnesses[bit][0]);
        keep_first(&subtotal->witnesses[bit][1], other->witnesses[bit][1]);
    }
    for (int age = 0; age < MPD_PGO_HASH_AGES; age++)
        keep_first(&subtotal->input_with[age], other->input_with[age]);
    bool has_memory = mpd_pgo_sum_absorb(&subtotal->sum, &other->sum) &&
                      mpd_pgo_reservoir_absorb(&subtotal->traces, &other->traces) &&
                      add_set(&subtotal->binary_ids, &other->binary_ids) &&
                      add_set(&subtotal->vtable_names, &other->vtable_names);
    mpd_pgo_subtotal_free(other);
    return has_memory;
}

void mpd_pgo_subtotal_free(mpd_pgo_subtotal *subtotal) {
    mpd_pgo_listing_free(&subtotal->listing);
    mpd_pgo_sum_free(&subtotal->sum);
    mpd_pgo_reservoir_free(&subtotal->traces);
    mpd_intern_free(&subtotal->callee_names);
    mpd_intern_free(&subtotal->binary_ids);
    mpd_intern_free(&subtotal->vtable_names);
    *subtotal = (mpd_pgo_subtotal){0};
}
