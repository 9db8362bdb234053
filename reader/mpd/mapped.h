/* A profile that decodes the parts of its .mpd file when they are first needed. */
#ifndef MPD_READER_MPD_MAPPED_H
#define MPD_READER_MPD_MAPPED_H

#include "reader/mpd/blocks.h"

/* Takes the source over. Later errors carry `name`; this one's does not. */
mpd_status mpd_open_mapped(mpd_profile **out, mpd_source *source, const char *name, mpd_error *err);

/* Moves the file, with what it takes to decode its entries, out of a profile that has its index and
 * can then only be freed. False if memory ran out. */
bool mpd_mapped_give_blocks(mpd_profile *profile, mpd_input_blocks *to);

#endif
