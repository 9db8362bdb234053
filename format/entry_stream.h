/* A profile whose entries are made anew on each pass, until someone needs them in place. */
#ifndef MPD_FORMAT_ENTRY_STREAM_H
#define MPD_FORMAT_ENTRY_STREAM_H

#include "format/profile.h"

typedef struct mpd_entry_stream {
    /* Visits contexts in their usual records, in canonical order. Any thread may call it. */
    mpd_status (*each)(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err);
    /* Likewise for the further copies. Only a stream that comes with its index may have any. */
    mpd_status (*each_copy)(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err);
    void (*close)(void *state);
    void *state;
} mpd_entry_stream;

/* Gives them to a profile that has no entries, which takes the stream over even if this fails. */
mpd_status mpd_profile_take_stream(mpd_profile *profile, mpd_entry_stream stream, mpd_error *err);

/* The same for a profile whose record index already names the stream's rows. */
mpd_status mpd_profile_take_indexed_stream(mpd_profile *profile, mpd_entry_stream stream,
                                           size_t contexts, size_t copies, mpd_error *err);

#endif
