/* The section of checksums and attributes in the extensible format. */
#ifndef MPD_SAMPLE_READ_METADATA_H
#define MPD_SAMPLE_READ_METADATA_H

#include "sample/read/binary.h"

/* Gives them to the functions that are listed so far. `flags` are the section's. */
mpd_status mpd_sample_decode_metadata(mpd_sample_decoder *decoder, mpd_cursor *cursor,
                                      uint64_t flags);

#endif
