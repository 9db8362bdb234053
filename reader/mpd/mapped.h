/* A profile that decodes the parts of its .mpd file when they are first needed. */
#ifndef MPD_READER_MPD_MAPPED_H
#define MPD_READER_MPD_MAPPED_H

#include "reader/mpd/blocks.h"

/* Takes the source over. Later errors carry `name`; this one's does not. */
mpd_status mpd_open_mapped(mpd_profile **out, mpd_source *source, const char *name, mpd_error *err);

/* Moves the file out of a plain profile that has its index, into a cursor over its entries. The
 * profile keeps the tables that it has loaded, and can report unknown sections while the cursor
 * lasts. NULL if memory ran out. */
mpd_entry_cursor *mpd_mapped_to_cursor(mpd_profile *profile);

#endif
