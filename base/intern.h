/* Numbers distinct byte strings from 0, in order of first sight. A zeroed table is empty. */
#ifndef MPD_BASE_INTERN_H
#define MPD_BASE_INTERN_H

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"

typedef struct mpd_interned {
    void *data; /* never moves; aligned to 8 bytes and followed by a NUL */
    size_t size;
} mpd_interned;

typedef struct mpd_intern {
    MPD_VEC(mpd_interned) keys;
    struct mpd_intern_slot *slots;
    size_t capacity;
    uint64_t seed;
    mpd_arena storage;
} mpd_intern;

/* The string's number; MPD_NONE if memory ran out. */
uint32_t mpd_intern_add(mpd_intern *table, const void *data, size_t size);

/* Makes room for `count` strings in all. False if memory ran out. */
bool mpd_intern_reserve(mpd_intern *table, size_t count);

/* The string's number; MPD_NONE if it was never added. */
uint32_t mpd_intern_find(const mpd_intern *table, const void *data, size_t size);

#define MPD_INTERN_BATCH_SIZE 32

/* Starts to fetch all that looking up a batch of strings will touch. In a large table each lookup
 * misses the cache three times in a row, and this way their waits overlap. */
void mpd_intern_prefetch(const mpd_intern *table, const mpd_interned *strings, size_t count);

/* The table's own copy of a C string; NULL if memory ran out. */
const char *mpd_intern_text(mpd_intern *table, const char *text);

void mpd_intern_free(mpd_intern *table);

#endif
