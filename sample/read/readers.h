/* The readers. Each fills an empty listing, which may point into the data. */
#ifndef MPD_SAMPLE_READ_READERS_H
#define MPD_SAMPLE_READ_READERS_H

#include "sample/read/listing.h"

/* Tells the format by content, and reads it. */
mpd_status mpd_sample_read(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                           mpd_error *err);

/* Whether the first line of data is the header of a function. */
bool mpd_sample_is_text(const uint8_t *data, size_t size);

mpd_status mpd_sample_read_text(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                                mpd_error *err);
mpd_status mpd_sample_read_binary(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                                  mpd_error *err);
mpd_status mpd_sample_read_extensible(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                                      mpd_error *err);
mpd_status mpd_sample_read_gcc(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                               mpd_error *err);

#endif
