/* A cursor that decodes the entries of a plain .mpd file one block at a time. */
#ifndef MPD_READER_MPD_BLOCKS_H
#define MPD_READER_MPD_BLOCKS_H

#include "format/entry_cursor.h"
#include "reader/mpd/file.h"
#include "reader/source.h"

/* All blocks must have been checked. It takes the source over, and needs nothing else of the file's
 * profile. NULL if memory ran out. */
mpd_entry_cursor *mpd_block_cursor_new(const mpd_file *file, mpd_source *source, const char *name);

#endif
