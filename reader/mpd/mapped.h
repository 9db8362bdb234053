/* A profile that decodes the parts of its .mpd file when they are first needed. */
#ifndef MPD_READER_MPD_MAPPED_H
#define MPD_READER_MPD_MAPPED_H

#include "format/profile.h"
#include "reader/source.h"

/* Takes the source over. Later errors carry `name`; this one's does not. */
mpd_status mpd_open_mapped(mpd_profile **out, mpd_source *source, const char *name, mpd_error *err);

#endif
