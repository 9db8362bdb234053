#include "sample/read/listing.h"

void mpd_sample_listing_reset(mpd_sample_listing *listing) {
    listing->kinds = 0;
    listing->unknowns = (mpd_sample_unknowns){0};
    listing->saturated = false;
    listing->names.count = listing->frames.count = listing->contexts.count = 0;
    listing->functions.count = listing->counts.count = listing->symbols.count = 0;
    listing->file = (mpd_sample_file){0};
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
