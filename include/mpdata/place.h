/* Finding the source file and the line of a frame. */
#ifndef MPDATA_PLACE_H
#define MPDATA_PLACE_H

#include <mpdata/rank.h>

/* A place is a line of a source file. For a recorded frame without debug info, the file is the
 * program or library and the line is 0. The layout of this struct is final. */
typedef struct mpd_place {
    const char *file; /* valid until the profile is freed */
    uint32_t line;    /* 0 if the compiler gave none, as when it joined several calls into one */
} mpd_place;

/* Finds the places that a frame stands for. It sets `count` to their number, and writes the first
 * `room` of them to `places`, in the order of file and line.
 *
 * A frame has no place if the profile does not know one. It has several if functions of one name,
 * such as static ones, share the frame, or if builds of different source trees were merged. The
 * profile cannot tell which of those places a context ran through.
 *
 * `grouping` says how much of the frame must match, as in the rows of a ranking. For contexts the
 * whole frame counts. For sites `is_inline` is ignored. For functions only the function counts, and
 * the place is its first line. */
MPD_API mpd_status mpd_profile_places(const mpd_profile *profile, const mpd_frame *frame,
                                      mpd_grouping grouping, mpd_place *places, size_t room,
                                      size_t *count, mpd_error *err);

#endif
