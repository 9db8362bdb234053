#include "sample/read/listing.h"

uint32_t mpd_list_text(mpd_sample_listing *listing, const char *text, size_t size) {
    uint32_t name = mpd_intern_add(&listing->texts, text, size);
    if (name != listing->names.count)
        return name;
    mpd_listed_name listed = {listing->texts.keys.items[name].data, size};
    return mpd_list_name(listing, listed) ? name : MPD_NONE;
}

void mpd_sample_listing_reset(mpd_sample_listing *listing) {
    listing->kinds = 0;
    listing->saturated = false;
    listing->names.count = listing->frames.count = listing->contexts.count = 0;
    listing->functions.count = listing->counts.count = listing->symbols.count = 0;
    listing->file = (mpd_sample_file){0};
    mpd_intern_free(&listing->texts);
    mpd_arena_free(&listing->storage);
}

void mpd_sample_listing_free(mpd_sample_listing *listing) {
    mpd_sample_listing_reset(listing);
    free(listing->names.items);
    free(listing->frames.items);
    free(listing->contexts.items);
    free(listing->functions.items);
    free(listing->counts.items);
    free(listing->symbols.items);
    *listing = (mpd_sample_listing){0};
}
