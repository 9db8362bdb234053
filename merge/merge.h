/* Merging inputs of any format into one profile. */
#ifndef MPD_MERGE_MERGE_H
#define MPD_MERGE_MERGE_H

#include "format/sizes.h"
#include "reader/source.h"

/* mpd_merge with other sizes than the usual ones. They must outlive the profile. */
mpd_status mpd_merge_sized(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                           const mpd_read_options *options, const mpd_sizes *sizes, mpd_error *err);

/* A merge of one input whose source is open. It fails if that input is bad. */
mpd_status mpd_merge_opened(mpd_profile **out, const mpd_input *input, mpd_source *source,
                            const mpd_read_options *options, mpd_error *err);

#endif
