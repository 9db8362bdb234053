/* An unlinked file in TMPDIR, for what would otherwise take much memory. */
#ifndef MPD_BASE_SCRATCH_FILE_H
#define MPD_BASE_SCRATCH_FILE_H

#include "base/error.h"

#include <stdio.h>

/* NULL if none can be made. */
FILE *mpd_scratch_file_open(void);

/* Describes errno after a failed read or write. */
mpd_status mpd_scratch_file_failed(mpd_error *err);

#endif
