/* The definition of a type that a unit only declares, and the size and alignment that it gives. */
#ifndef MPD_READER_SYMBOLIZE_TYPES_DEFINITIONS_H
#define MPD_READER_SYMBOLIZE_TYPES_DEFINITIONS_H

#include "reader/symbolize/types/reader.h"

#define MPD_UNKNOWN_SIZE UINT64_MAX

/* Moves `type` past typedefs to its definition, or makes it none. It overwrites `types->name`. */
mpd_status mpd_type_find_definition(mpd_type_reader *types, mpd_die *type);

/* Over all dimensions. */
uint64_t mpd_array_element_count(mpd_die *array);

mpd_status mpd_type_size(mpd_type_reader *types, mpd_die type, uint64_t *size);

/* The debug info states an alignment only where the source does, so this looks at all members. */
mpd_status mpd_type_alignment(mpd_type_reader *types, mpd_die type, uint64_t *alignment);

#endif
