/* The one order in which a profile's data stands, whatever order it arrived in. */
#ifndef MPD_FORMAT_CANONICAL_H
#define MPD_FORMAT_CANONICAL_H

#include "format/builder.h"
#include "format/profile.h"

/* Takes the builder's data. The builder can then only be freed, whether or not this succeeds. */
mpd_status mpd_builder_to_profile(mpd_builder *builder, mpd_profile **out, mpd_error *err);

int mpd_location_compare(const mpd_location *a, const mpd_location *b);

#endif
