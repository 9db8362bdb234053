#include "base/intern.h"

#include "base/pages.h"
#include "base/prefetch.h"
#include "base/random.h"

#include <string.h>
#include <xxhash.h>

typedef struct mpd_intern_slot {
    uint32_t hash;
    uint32_t number_plus_1; /* 0 if the slot is free */
} mpd_intern_slot;

static uint32_t hash_of(const mpd_intern *table, const void *data, size_t size) {
    return (uint32_t)XXH3_64bits_withSeed(data, size, table->seed);
}

static mpd_intern_slot *probe(const mpd_intern *table, uint32_t hash, const void *data,
                              size_t size) {
    for (size_t index = hash;; index++) {
        mpd_intern_slot *slot = &table->slots[index & (table->capacity - 1)];
        if (!slot->number_plus_1)
            return slot;
        if (slot->hash != hash)
            continue;
        const mpd_interned *key = &table->keys.items[slot->number_plus_1 - 1];
        if (key->size == size && (size == 0 || memcmp(key->data, data, size) == 0))
            return slot;
    }
}

bool mpd_intern_reserve(mpd_intern *table, size_t count) {
    if (count <= table->capacity / 2)
        return true;
    size_t capacity = 32;
    while (capacity / 2 < count && capacity <= MPD_NONE)
        capacity *= 2;
    mpd_intern_slot *slots =
        capacity <= MPD_NONE ? mpd_cleared_block(capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    if (!table->slots)
        table->seed = mpd_random_seed();
    for (size_t i = 0; table->slots && i < table->capacity; i++) {
        if (!table->slots[i].number_plus_1)
            continue;
        size_t index = table->slots[i].hash & (capacity - 1);
        while (slots[index].number_plus_1)
            index = (index + 1) & (capacity - 1);
        slots[index] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

uint32_t mpd_intern_add(mpd_intern *table, const void *data, size_t size) {
    if (table->keys.count >= table->capacity / 2 &&
        !mpd_intern_reserve(table, table->keys.count + 1))
        return MPD_NONE;
    uint32_t hash = hash_of(table, data, size);
    mpd_intern_slot *slot = probe(table, hash, data, size);
    if (!slot->number_plus_1) {
        mpd_interned key = {mpd_arena_copy(&table->storage, data, size), size};
        if (!key.data || !mpd_vec_push(&table->keys, key))
            return MPD_NONE;
        *slot = (mpd_intern_slot){hash, (uint32_t)table->keys.count};
    }
    return slot->number_plus_1 - 1;
}

uint32_t mpd_intern_find(const mpd_intern *table, const void *data, size_t size) {
    if (!table->slots)
        return MPD_NONE;
    return probe(table, hash_of(table, data, size), data, size)->number_plus_1 - 1;
}

void mpd_intern_prefetch(const mpd_intern *table, const mpd_interned *strings, size_t count) {
    uint32_t hashes[MPD_INTERN_BATCH_SIZE];
    const mpd_interned *likely[MPD_INTERN_BATCH_SIZE];
    size_t likely_count = 0;
    size_t mask = table->capacity - 1;
    count = table->slots ? MPD_MIN(count, MPD_INTERN_BATCH_SIZE) : 0;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(table, strings[i].data, strings[i].size);
        __builtin_prefetch(&table->slots[hashes[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        size_t index = hashes[i] & mask;
        while (table->slots[index].number_plus_1 && table->slots[index].hash != hashes[i])
            index = (index + 1) & mask;
        if (table->slots[index].number_plus_1) {
            likely[likely_count] = &table->keys.items[table->slots[index].number_plus_1 - 1];
            __builtin_prefetch(likely[likely_count++]);
        }
    }
    for (size_t i = 0; i < likely_count; i++)
        mpd_prefetch(likely[i]->data, likely[i]->size);
}

const char *mpd_intern_text(mpd_intern *table, const char *text) {
    uint32_t number = mpd_intern_add(table, text, strlen(text));
    return number == MPD_NONE ? NULL : table->keys.items[number].data;
}

void mpd_intern_free(mpd_intern *table) {
    free(table->keys.items);
    free(table->slots);
    mpd_arena_free(&table->storage);
    *table = (mpd_intern){0};
}
