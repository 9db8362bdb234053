/* A hash table from 64-bit keys to indexes. A zeroed one is empty. Each table draws a random seed,
 * so keys cannot be chosen to collide; nothing may depend on the order of its slots. */
#ifndef MPD_BASE_MAP_H
#define MPD_BASE_MAP_H

#include "base/arithmetic.h"

#include <stdbool.h>

typedef struct mpd_map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
} mpd_map_slot;

typedef struct mpd_map {
    mpd_map_slot *slots;
    size_t count, capacity;
    uint64_t seed;
    unsigned shift;
} mpd_map;

static inline size_t mpd_map_first_index(const mpd_map *map, uint64_t key) {
    return mpd_scramble(key, map->seed) >> map->shift;
}

static inline mpd_map_slot *mpd_map_probe(const mpd_map *map, uint64_t key) {
    size_t index = mpd_map_first_index(map, key);
    while (map->slots[index].used && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static inline uint32_t mpd_map_get(const mpd_map *map, uint64_t key) {
    const mpd_map_slot *slot = map->slots ? mpd_map_probe(map, key) : NULL;
    return slot && slot->used ? slot->value : MPD_NONE;
}

__attribute__((always_inline)) static inline void mpd_map_prefetch(const mpd_map *map,
                                                                   uint64_t key) {
    if (map->slots)
        __builtin_prefetch(&map->slots[mpd_map_first_index(map, key)]);
}

/* The place of a key's value, which is MPD_NONE if the key is new. It is valid until the next key
 * is added. NULL if memory ran out. */
uint32_t *mpd_map_at(mpd_map *map, uint64_t key);

/* Makes room for `count` keys in all. False if memory ran out. */
bool mpd_map_reserve(mpd_map *map, size_t count);

void mpd_map_free(mpd_map *map);

#endif
