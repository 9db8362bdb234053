/* The result of a merge that leaves the entries of .mpd inputs in their files. Canonical order
 * depends only on content, so each input is still sorted under the merge's numbering, and a pass
 * over the result is a k-way merge. */
#ifndef MPD_READER_MPD_STREAMED_H
#define MPD_READER_MPD_STREAMED_H

#include "format/builder.h"
#include "reader/mpd/blocks.h"

typedef MPD_VEC(mpd_input_blocks) mpd_streamed_inputs;

/* Adds the tables of a plain mapped profile to the builder, and takes over its file. The profile
 * can then only be freed. False if memory ran out. */
bool mpd_streamed_inputs_add(mpd_streamed_inputs *inputs, mpd_builder *builder, mpd_profile *mapped,
                             uint64_t weight);

void mpd_streamed_inputs_free(mpd_streamed_inputs *inputs);

/* Like mpd_builder_to_profile, with the entries of the inputs, which it may take over. */
mpd_status mpd_streamed_to_profile(mpd_streamed_inputs *inputs, mpd_builder *builder,
                                   mpd_profile **out, mpd_error *err);

#endif
