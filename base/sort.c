#include "base/sort.h"

#include "base/map.h"

#include <stdlib.h>
#include <string.h>

static uint8_t key_byte(const mpd_keyed_row *row, unsigned place) {
    return (uint8_t)((place < 8 ? row->low : row->high) >> place % 8 * 8);
}

static void sort_by_byte(const mpd_keyed_row *from, mpd_keyed_row *to, size_t count,
                         unsigned place) {
    size_t next[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        next[key_byte(&from[i], place) + 1]++;
    for (size_t byte = 1; byte <= UINT8_MAX; byte++)
        next[byte] += next[byte - 1];
    for (size_t i = 0; i < count; i++)
        to[next[key_byte(&from[i], place)]++] = from[i];
}

/* A radix sort over the bytes in which the keys differ. */
bool mpd_sort_keyed_rows(mpd_keyed_row *rows, size_t count) {
    if (count < 2)
        return true;
    mpd_keyed_row *spare = malloc(count * sizeof *spare);
    if (!spare)
        return false;
    mpd_keyed_row differing = {0};
    for (size_t i = 1; i < count; i++) {
        differing.high |= rows[i].high ^ rows[0].high;
        differing.low |= rows[i].low ^ rows[0].low;
    }
    mpd_keyed_row *sides[2] = {rows, spare};
    bool side = 0;
    for (unsigned place = 0; place < 16; place++) {
        if (key_byte(&differing, place)) {
            sort_by_byte(sides[side], sides[!side], count, place);
            side = !side;
        }
    }
    if (side)
        memcpy(rows, spare, count * sizeof *rows);
    free(spare);
    return true;
}

void mpd_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, item_size, compare);
}

size_t mpd_sort_unique(void *items, size_t count, size_t item_size,
                       int (*compare)(const void *, const void *)) {
    mpd_sort(items, count, item_size, compare);
    char *bytes = items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare(bytes + (kept - 1) * item_size, bytes + i * item_size) != 0)
            memmove(bytes + kept++ * item_size, bytes + i * item_size, item_size);
    }
    return kept;
}

int mpd_compare_u32(const void *a, const void *b) {
    return MPD_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

int mpd_compare_u64(const void *a, const void *b) {
    return MPD_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

int mpd_compare_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
