/* A profile whose entries are made anew on each pass, until someone needs them in place. */
#ifndef MPD_FORMAT_ENTRY_STREAM_H
#define MPD_FORMAT_ENTRY_STREAM_H

#include "format/profile.h"

typedef struct mpd_entry_stream {
    /* Visits contexts in their usual records, in canonical order. Any thread may call it. */
    mpd_status (*each)(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err);
    void (*close)(void *state);
    void *state;
} mpd_entry_stream;

/* Gives them to a profile that has no entries, which takes the stream over even if this fails. */
mpd_status mpd_profile_take_stream(mpd_profile *profile, mpd_entry_stream stream, mpd_error *err);

#endif
