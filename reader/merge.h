/* Merging inputs of any format into one profile. */
#ifndef MPD_READER_MERGE_H
#define MPD_READER_MERGE_H

#include "reader/source.h"

/* Completes a caller's options, and checks them and the inputs. */
mpd_status mpd_take_read_options(mpd_read_options *options, const mpd_read_options *given,
                                 const mpd_input *inputs, size_t count, mpd_error *err);

/* A merge of one input whose source is open. It fails if that input is bad. */
mpd_status mpd_merge_opened(mpd_profile **out, const mpd_input *input, mpd_source *source,
                            const mpd_read_options *options, mpd_error *err);

#endif
