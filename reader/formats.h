/* The one table of input formats: how each is recognised, read and named. */
#ifndef MPD_READER_FORMATS_H
#define MPD_READER_FORMATS_H

#include "reader/reading.h"

typedef struct mpd_input_format {
    mpd_format format;
    const char *name;
    bool (*recognises)(const mpd_source *source); /* by its start */
    mpd_status (*read)(mpd_reading *reading, mpd_error *err);
} mpd_input_format;

/* The error for a file of no such format says what it is instead. */
mpd_status mpd_identify(mpd_source *source, const mpd_input_format **out, mpd_error *err);

#endif
