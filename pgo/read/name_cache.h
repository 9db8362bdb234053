/* The names of functions. Every profile of a binary repeats them, and unpacking and hashing them
 * takes longer than all the rest, so that is done once for each. A zeroed cache is empty. */
#ifndef MPD_PGO_READ_NAME_CACHE_H
#define MPD_PGO_READ_NAME_CACHE_H

#include "base/cursor.h"
#include "base/intern.h"

typedef struct mpd_pgo_cached_name {
    uint64_t guid;
    const char *text;
    size_t size;
} mpd_pgo_cached_name;

typedef struct mpd_pgo_names {
    MPD_VEC(mpd_pgo_cached_name) list;
    mpd_map by_guid;
    size_t expected; /* the row after the one last found, as files keep to one order */
} mpd_pgo_names;

typedef struct mpd_pgo_name_cache {
    mpd_intern sections;
    MPD_VEC(mpd_pgo_names) decoded; /* for each section */
    mpd_pgo_names keys;             /* of indexed files */
    mpd_arena storage;
    size_t weight; /* its names and sections */
} mpd_pgo_name_cache;

/* Decodes all that is left of `section`. The result is borrowed until the cache is freed. */
mpd_status mpd_pgo_decode_names(mpd_pgo_name_cache *cache, mpd_cursor section, mpd_pgo_names *out);

/* NULL if there is no such name. */
static inline const mpd_pgo_cached_name *mpd_pgo_find_cached(mpd_pgo_names *names, uint64_t guid) {
    size_t row = names->expected;
    if (row >= names->list.count || names->list.items[row].guid != guid)
        row = mpd_map_get(&names->by_guid, guid);
    if (row == MPD_NONE)
        return NULL;
    names->expected = row + 1;
    return &names->list.items[row];
}

static inline const char *mpd_pgo_find_name(mpd_pgo_names *names, uint64_t guid) {
    const mpd_pgo_cached_name *name = mpd_pgo_find_cached(names, guid);
    return name ? name->text : NULL;
}

/* Gives a lasting copy of a key of an indexed file, or NULL if it is no name with that GUID. */
mpd_status mpd_pgo_cache_key(mpd_pgo_name_cache *cache, mpd_pgo_cached_name key, const char **out,
                             mpd_error *err);

void mpd_pgo_name_cache_free(mpd_pgo_name_cache *cache);

#endif
