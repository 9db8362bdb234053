#include "base/map.h"

#include "base/pages.h"
#include "base/random.h"

#include <stdlib.h>

bool mpd_map_reserve(mpd_map *map, size_t count) {
    if (count <= map->capacity / 2)
        return true;
    if (count > MPD_NONE / 4)
        return false;
    mpd_map grown = {.count = map->count, .capacity = 16, .seed = mpd_random_seed(), .shift = 60};
    for (; grown.capacity / 2 < count; grown.shift--)
        grown.capacity *= 2;
    grown.slots = mpd_cleared_block(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; map->slots && i < map->capacity; i++) {
        if (map->slots[i].used)
            *mpd_map_probe(&grown, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t *mpd_map_at(mpd_map *map, uint64_t key) {
    if (map->count >= map->capacity / 2 && !mpd_map_reserve(map, map->count + 1))
        return NULL;
    mpd_map_slot *slot = mpd_map_probe(map, key);
    if (!slot->used) {
        *slot = (mpd_map_slot){.key = key, .value = MPD_NONE, .used = true};
        map->count++;
    }
    return &slot->value;
}

void mpd_map_free(mpd_map *map) {
    free(map->slots);
    *map = (mpd_map){0};
}
