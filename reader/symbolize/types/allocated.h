/* The type that a call allocates, from the debug info. */
#ifndef MPD_READER_SYMBOLIZE_TYPES_ALLOCATED_H
#define MPD_READER_SYMBOLIZE_TYPES_ALLOCATED_H

#include "reader/symbolize/types/reader.h"

/* Gives the symbol, in the detail that it asks for, the type that the attribute names. */
mpd_status mpd_describe_type(mpd_type_reader *types, mpd_die *die, unsigned attribute,
                             mpd_symbol *symbol);

/* The same if the frame, `depth` above the call, is a standard function that allocates its
 * template argument. */
mpd_status mpd_describe_type_of_frame(mpd_type_reader *types, mpd_die function,
                                      const char *linkage_name, size_t depth, mpd_symbol *symbol);

/* The same for the class that the function constructs, if it is a constructor. */
mpd_status mpd_describe_type_of_constructor(mpd_type_reader *types, mpd_die function,
                                            mpd_symbol *symbol);

#endif
