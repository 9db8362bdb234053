/* Adds one input to the sum. */
#ifndef MPD_SAMPLE_ABSORB_H
#define MPD_SAMPLE_ABSORB_H

#include "sample/read/listing.h"

/* What happens to an input on its way. */
typedef struct mpd_sample_treatment {
    uint64_t weight;
    uint64_t location_mask;
    const mpd_map *renames; /* from a GUID to the index of its rename */
    const mpd_sample_rename *rename_list;
    bool drop_symbols;
} mpd_sample_treatment;

/* Sets the builder's `failed` if memory runs out. The listing's frames are used up. */
void mpd_sample_absorb(mpd_sample_builder *builder, mpd_sample_listing *listing,
                       const mpd_sample_treatment *treatment);

#endif
