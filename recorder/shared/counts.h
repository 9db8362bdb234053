/* The access counts that instrumented code keeps. They take one byte for each 8 bytes of memory: a
 * count of 8 bytes for each 64, or, with histograms, a count of 1 byte for each 8. */
#ifndef MPD_RECORDER_COUNTS_H
#define MPD_RECORDER_COUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MPD_COUNTS_SCALE = 3,
    MPD_COUNTED_WORD = 8,
    MPD_COUNTED_LINE = 64
};

typedef struct mpd_counts {
    uint8_t *base; /* NULL if the program is not instrumented */
    size_t size;
    bool has_histograms;
    bool is_shared; /* with `mpdata record` */
} mpd_counts;

/* libmpdata-access defines this, and maps the counts on the first call. */
__attribute__((visibility("default"))) const mpd_counts *mpd_access_counts(void);

/* The first count of a block. */
static inline uint8_t *mpd_counts_at(const mpd_counts *counts, uintptr_t address) {
    const uintptr_t unit = counts->has_histograms ? MPD_COUNTED_WORD : MPD_COUNTED_LINE;
    return counts->base + ((address & ~(unit - 1)) >> MPD_COUNTS_SCALE);
}

/* The end of a block's counts. */
static inline uint8_t *mpd_counts_end(const mpd_counts *counts, uintptr_t address, size_t size) {
    return mpd_counts_at(counts, address + size - 1) +
           (counts->has_histograms ? 1 : sizeof(uint64_t));
}

uint64_t mpd_counts_sum(const mpd_counts *counts, uintptr_t address, size_t size);
void mpd_counts_clear(const mpd_counts *counts, uintptr_t address, size_t size);

#endif
