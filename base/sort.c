#include "base/sort.h"

#include "base/map.h"

#include <stdlib.h>
#include <string.h>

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
