/* The members of a type, with those of its bases and nested structs in their places. */
#ifndef MPD_READER_SYMBOLIZE_TYPES_LAYOUTS_H
#define MPD_READER_SYMBOLIZE_TYPES_LAYOUTS_H

#include "reader/symbolize/types/reader.h"

/* Sets `types->members`, and the figures of `head` but for their count. */
mpd_status mpd_type_layout(mpd_type_reader *types, mpd_die type, mpd_type *head);

#endif
