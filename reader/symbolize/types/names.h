/* A type's name as C++ writes it, with its scopes and without typedefs. */
#ifndef MPD_READER_SYMBOLIZE_TYPES_NAMES_H
#define MPD_READER_SYMBOLIZE_TYPES_NAMES_H

#include "reader/symbolize/types/reader.h"

/* Sets `types->name`, with a NUL; it is empty if the type has no name. */
mpd_status mpd_type_name(mpd_type_reader *types, mpd_die type);

#endif
