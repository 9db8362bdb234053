/* From the addresses of a dump to frames with names. */
#ifndef MPD_READER_RECORD_FRAMES_H
#define MPD_READER_RECORD_FRAMES_H

#include "reader/reading.h"
#include "reader/record/dump.h"
#include "reader/symbolize/symbolizer.h"

/* Each address that a context uses has a symbol with at least one frame. An address without debug
 * info gets a bare frame (format/bare_frames.h). If a stack is empty, the last symbol stands for
 * it. */
typedef struct mpd_named_frames {
    MPD_VEC(mpd_symbol) symbols;
    uint32_t *symbol_of_frame; /* for each frame of the dump that is used */
    mpd_arena storage;         /* for the bare frames */
} mpd_named_frames;

/* It also adds the build ids of the modules with debug info to the reading's builder. Free the
 * result whether or not this succeeds. */
mpd_status mpd_name_frames(mpd_named_frames *out, const mpd_recording *dump, mpd_reading *reading,
                           mpd_error *err);
void mpd_named_frames_free(mpd_named_frames *frames);

#endif
