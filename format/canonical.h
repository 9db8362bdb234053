/* The one order in which a profile's data stands, whatever order it arrived in. */
#ifndef MPD_FORMAT_CANONICAL_H
#define MPD_FORMAT_CANONICAL_H

#include "format/builder.h"
#include "format/profile.h"

/* Takes the builder's data. The builder can then only be freed, whether or not this succeeds. */
mpd_status mpd_builder_to_profile(mpd_builder *builder, mpd_profile **out, mpd_error *err);

/* The order of locations, once their functions are in order. */
mpd_keyed_row mpd_location_key(const mpd_location *location, uint32_t index);
int mpd_location_compare(const mpd_location *a, const mpd_location *b);

/* For each chain of a builder, its row in the profile that was made of it. NULL if memory ran out.
 */
uint32_t *mpd_sorted_chain_rows(const mpd_tables *tables);

#endif
