/* The lines of a build log, however it was kept. */
#ifndef MPD_MATCHER_AUDIT_LOG_FILE_H
#define MPD_MATCHER_AUDIT_LOG_FILE_H

#include "base/error.h"

#include <mpdata/read.h>
#include <stdbool.h>

/* The line has no line end, and may be changed. False if memory ran out. */
typedef bool mpd_log_line_fn(void *user, char *line);

/* Unpacks gzip and zstd. Only ASCII text is sure to reach `visit` unchanged, and a very long line
 * loses its start. */
mpd_status mpd_log_each_line(const mpd_input *log, mpd_log_line_fn *visit, void *user,
                             mpd_error *err);

#endif
