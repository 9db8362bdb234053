/* The source files and lines of a profile's locations. A location has any number of them. */
#ifndef MPD_FORMAT_PLACES_H
#define MPD_FORMAT_PLACES_H

#include "base/intern.h"

/* It has no padding, so it can be hashed as bytes. */
typedef struct mpd_place_row {
    uint32_t location, file, line;
} mpd_place_row;

/* In a profile, both ascend. */
typedef struct mpd_places {
    MPD_VEC(const char *) files;
    MPD_VEC(mpd_place_row) rows;
} mpd_places;

void mpd_places_free(mpd_places *places);

/* Finds rows by content while they are collected. A zeroed one is empty. */
typedef struct mpd_place_index {
    mpd_intern plain_paths;     /* numbered as the files are */
    mpd_u32s first_by_location; /* a row plus one; most locations have no other */
    mpd_intern further_rows;
} mpd_place_index;

void mpd_place_index_free(mpd_place_index *index);

/* The file's row, or MPD_NONE if memory ran out. Paths that differ only by "." and ".." steps are
 * one file, under the shortest of them, which is copied to `storage`. */
uint32_t mpd_places_add_file(mpd_places *places, mpd_place_index *index, const char *path,
                             mpd_arena *storage);

/* These three are false if memory ran out. */
bool mpd_places_add(mpd_places *places, mpd_place_index *index, mpd_place_row row);

/* `new_location` renumbers the locations of `from`, and has MPD_NONE for those to leave out. */
bool mpd_places_absorb(mpd_places *places, mpd_place_index *index, const mpd_places *from,
                       const uint32_t *new_location, mpd_arena *storage);

/* The index is then good only for freeing. */
bool mpd_places_sort(mpd_places *places);

#endif
