/* The last step of a merge: from its tables and terms to a profile. */
#ifndef MPD_MERGE_RESULT_H
#define MPD_MERGE_RESULT_H

#include "format/builder.h"
#include "format/profile.h"
#include "merge/terms.h"

#include <mpdata/read.h>

/* The builder and the terms can then only be freed. Free the profile even if this fails. */
mpd_status mpd_make_result(mpd_profile **out, mpd_builder *builder, mpd_terms *terms,
                           const mpd_read_options *options, mpd_error *err);

#endif
