/* Telling a file's format by its content. */
#ifndef MPD_READER_IDENTIFY_H
#define MPD_READER_IDENTIFY_H

#include "reader/source.h"

/* The error for a file that is no heap profile says what it is instead. */
mpd_status mpd_identify(const mpd_source *source, mpd_format *format, mpd_error *err);

#endif
