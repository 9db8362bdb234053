/* The parts of an LLVM indexed file that have a reader of their own. */
#ifndef MPD_READER_LLVM_SECTIONS_H
#define MPD_READER_LLVM_SECTIONS_H

#include "base/cursor.h"
#include "reader/reading.h"

/* The cursor spans the whole file and stands at the start of the part. */
mpd_status mpd_read_llvm_memprof(mpd_reading *reading, mpd_cursor *file);
mpd_status mpd_read_llvm_accesses(mpd_builder *builder, mpd_cursor *file);

#endif
