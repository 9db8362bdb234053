/* Raw files: a profile for the program and one for each of its instrumented libraries. */
#ifndef MPD_PGO_READ_RAW_H
#define MPD_PGO_READ_RAW_H

#include "pgo/read/program.h"

/* Finds the program of a profile that does not list its functions. `build_id` is NULL if it has
 * none. The result is borrowed until the listing has been added. */
typedef struct mpd_pgo_program_finder {
    mpd_status (*find)(void *user, const char *build_id, const mpd_pgo_raw_layout *layout,
                       const mpd_pgo_program **out, mpd_error *err);
    void *user;
    bool is_named; /* then it is also asked about counters that a profile's own list leaves over */
} mpd_pgo_program_finder;

mpd_status mpd_pgo_read_raw(mpd_pgo_listing *listing, const uint8_t *data, size_t size,
                            mpd_pgo_program_finder finder, mpd_error *err);

#endif
