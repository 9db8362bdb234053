/* Unpacking table sections and handing them to their decoders. */
#ifndef MPD_READER_MPD_SECTIONS_H
#define MPD_READER_MPD_SECTIONS_H

#include "reader/mpd/file.h"

/* Decodes every required table. The file's own lists are kept in the profile's storage. */
mpd_status mpd_file_read_index(mpd_file *file, mpd_profile *profile, mpd_error *err);

/* Decodes an optional table, if the file has it. Needs the index. */
mpd_status mpd_file_read_optional(mpd_file *file, mpd_section_kind kind, mpd_profile *profile,
                                  mpd_error *err);

#endif
