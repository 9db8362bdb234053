/* The name sections of raw profiles. Every run of a binary repeats them, and unpacking and hashing
 * them takes longer than all the rest, so each is decoded once. A zeroed cache is empty. */
#ifndef MPD_PGO_READ_NAME_CACHE_H
#define MPD_PGO_READ_NAME_CACHE_H

#include "base/cursor.h"
#include "base/intern.h"

typedef struct mpd_pgo_cached_name {
    uint64_t guid;
    const char *text;
} mpd_pgo_cached_name;

/* Those of one section. */
typedef struct mpd_pgo_names {
    MPD_VEC(mpd_pgo_cached_name) list;
    mpd_map by_guid;
    size_t expected; /* the row after the one last found, as records keep to this order */
} mpd_pgo_names;

typedef struct mpd_pgo_name_cache {
    mpd_intern sections;
    MPD_VEC(mpd_pgo_names) decoded; /* for each section */
    mpd_arena storage;
    size_t weight; /* its names and sections */
} mpd_pgo_name_cache;

/* Decodes all that is left of `section`. The result is borrowed until the cache is freed. */
mpd_status mpd_pgo_decode_names(mpd_pgo_name_cache *cache, mpd_cursor section, mpd_pgo_names *out);

/* NULL if there is no such name. */
static inline const char *mpd_pgo_find_name(mpd_pgo_names *names, uint64_t guid) {
    size_t row = names->expected;
    if (row >= names->list.count || names->list.items[row].guid != guid)
        row = mpd_map_get(&names->by_guid, guid);
    if (row == MPD_NONE)
        return NULL;
    names->expected = row + 1;
    return names->list.items[row].text;
}

void mpd_pgo_name_cache_free(mpd_pgo_name_cache *cache);

#endif
