/* Where in the source a frame is. */
#ifndef MPDATA_PLACE_H
#define MPDATA_PLACE_H

#include <mpdata/rank.h>

/* Its layout is final. */
typedef struct mpd_place {
    const char *file; /* lent until the profile is freed */
    uint32_t line;    /* 0 if the compiler gave none, as for a call that it made out of several */
} mpd_place;

/* Sets `count` to the number of places that a frame stands for, and writes the first `room` of
 * them, in order of file and line. There are none if the profile does not know. There are several
 * if functions of one name, such as static ones, share the frame, or if builds of different source
 * trees were merged; the profile cannot tell which of them a context ran through.
 *
 * `grouping` says how much of the frame counts, as in a ranking's rows: all of it for contexts, all
 * but `is_inline` for sites, and for functions only the function, whose first line is then given.
 */
MPD_API mpd_status mpd_profile_places(const mpd_profile *profile, const mpd_frame *frame,
                                      mpd_grouping grouping, mpd_place *places, size_t room,
                                      size_t *count, mpd_error *err);

#endif
