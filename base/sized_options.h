/* Meeting callers that were compiled against another release. */
#ifndef MPD_BASE_SIZED_OPTIONS_H
#define MPD_BASE_SIZED_OPTIONS_H

#include <mpdata/base.h>

/* Copies a caller's size-prefixed struct, which may be NULL, over `options`, which holds this
 * release's defaults. */
mpd_status mpd_take_options(void *options, const void *given, mpd_error *err);

#endif
