/* What an ELF file says about the counters of its functions. Errors carry the file's path. */
#ifndef MPD_READER_CORRELATE_PROGRAM_FILE_H
#define MPD_READER_CORRELATE_PROGRAM_FILE_H

#include "pgo/read/program.h"

#include <mpdata/read.h>

/* Adds the functions that its unloaded sections or its debug info describe, which may be none.
 * `layout` is that of one of its raw profiles. */
mpd_status mpd_read_program_file(const char *path, const mpd_read_options *options,
                                 const mpd_pgo_raw_layout *layout, mpd_pgo_program *program,
                                 mpd_error *err);

#endif
