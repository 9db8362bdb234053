/* Turns a builder into a profile, in the order that <mpdata/sample.h> promises. */
#ifndef MPD_SAMPLE_FINISH_H
#define MPD_SAMPLE_FINISH_H

#include "sample/builder.h"

/* Frees the builder, whether or not it succeeds. Warns of saturated sums and of versions that were
 * left out; `diagnostics` may be NULL. Nesting past MPD_SAMPLE_MAX_DEPTH is MPD_E_LIMIT. */
mpd_status mpd_sample_finish(mpd_sample_profile **out, mpd_sample_builder *builder,
                             const mpd_diagnostics *diagnostics, mpd_error *err);

#endif
