/* The parts that the binary and the extensible format share. A name's index is its rank. */
#ifndef MPD_SAMPLE_WRITE_BINARY_H
#define MPD_SAMPLE_WRITE_BINARY_H

#include "base/buffer.h"

#include <mpdata/sample.h>

mpd_status mpd_sample_encode_summary(mpd_buffer *out, const mpd_sample_profile *profile,
                                     mpd_error *err);

void mpd_sample_encode_names(mpd_buffer *out, const mpd_sample_profile *profile, bool as_hashes);

/* `key` is the index of its name, or of its context. */
void mpd_sample_encode_function(mpd_buffer *out, const mpd_sample_function *root, uint64_t key,
                                bool with_vtables);

void mpd_sample_encode_inlinee_count(mpd_buffer *out, const mpd_sample_function *function);

static inline void mpd_sample_encode_location(mpd_buffer *out, mpd_sample_location location) {
    mpd_put_varint(out, location.line_offset);
    mpd_put_varint(out, location.discriminator);
}

#endif
