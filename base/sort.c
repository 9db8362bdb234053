#include "base/sort.h"

#include "base/map.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

enum {
    INSERTION_SORT_LIMIT = 8
};

/* Sequences that agree in their first `depth` items. */
typedef struct partition {
    mpd_sequence *sequences;
    size_t count;
    uint32_t depth;
} partition;

static uint32_t shared_from(const mpd_sequence *a, const mpd_sequence *b, uint32_t depth) {
    uint32_t limit = MPD_MIN(a->count, b->count);
    while (depth < limit && a->items[depth] == b->items[depth])
        depth++;
    return depth;
}

/* 0 past the end, so that a prefix sorts first. */
static uint32_t key_at(const mpd_sequence *sequence, uint32_t depth) {
    return depth < sequence->count ? sequence->items[depth] + 1 : 0;
}

static int compare_from(const mpd_sequence *a, const mpd_sequence *b, uint32_t depth) {
    depth = shared_from(a, b, depth);
    return MPD_ORDER(key_at(a, depth), key_at(b, depth));
}

uint32_t mpd_sequence_shared(const mpd_sequence *a, const mpd_sequence *b) {
    return shared_from(a, b, 0);
}

int mpd_sequence_compare(const mpd_sequence *a, const mpd_sequence *b) {
    return compare_from(a, b, 0);
}

static int compare_tags(const void *a, const void *b) {
    return MPD_ORDER(((const mpd_sequence *)a)->tag, ((const mpd_sequence *)b)->tag);
}

static void insertion_sort(partition part) {
    for (size_t i = 1; i < part.count; i++) {
        mpd_sequence moving = part.sequences[i];
        size_t place = i;
        for (; place > 0; place--) {
            int order = compare_from(&part.sequences[place - 1], &moving, part.depth);
            if ((order ? order : compare_tags(&part.sequences[place - 1], &moving)) <= 0)
                break;
            part.sequences[place] = part.sequences[place - 1];
        }
        part.sequences[place] = moving;
    }
}

static void swap(mpd_sequence *a, mpd_sequence *b) {
    mpd_sequence kept = *a;
    *a = *b;
    *b = kept;
}

/* Three-way radix quicksort, which compares no shared prefix twice. Recursing into all but the
 * largest part keeps the depth logarithmic. */
static void radix_quicksort(partition part, uint64_t *random) { /* NOLINT(misc-no-recursion) */
    while (part.count > INSERTION_SORT_LIMIT) {
        mpd_sequence *all = part.sequences;
        *random = *random * 6364136223846793005U + 1;
        uint32_t pivot = key_at(&all[(*random >> 32) % part.count], part.depth);
        size_t less = 0;
        size_t greater = part.count;
        for (size_t i = 0; i < greater;) {
            uint32_t key = key_at(&all[i], part.depth);
            if (key < pivot)
                swap(&all[less++], &all[i++]);
            else if (key > pivot)
                swap(&all[--greater], &all[i]);
            else
                i++;
        }
        partition parts[3] = {{all, less, part.depth},
                              {all + less, greater - less, part.depth + 1},
                              {all + greater, part.count - greater, part.depth}};
        if (pivot == 0) {
            qsort(parts[1].sequences, parts[1].count, sizeof *all, compare_tags);
            parts[1].count = 0;
        }
        size_t largest = parts[1].count > parts[0].count;
        if (parts[2].count > parts[largest].count)
            largest = 2;
        for (size_t i = 0; i < 3; i++) {
            if (i != largest && parts[i].count > 1)
                radix_quicksort(parts[i], random);
        }
        part = parts[largest];
    }
    insertion_sort(part);
}

void mpd_sort_sequences(mpd_sequence *sequences, size_t count) {
    uint64_t random = mpd_random_seed();
    radix_quicksort((partition){sequences, count, 0}, &random);
}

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
