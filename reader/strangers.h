/* Saying what a file is, when it is no profile that can be read. */
#ifndef MPD_READER_STRANGERS_H
#define MPD_READER_STRANGERS_H

#include "reader/source.h"

/* The end of "the file is ...", with advice; NULL for text that could be YAML. */
const char *mpd_describe_stranger(const mpd_source *source);

#endif
