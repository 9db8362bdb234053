/* The counters of a context, and how two sets of them combine. */
#ifndef MPD_FORMAT_COUNTERS_H
#define MPD_FORMAT_COUNTERS_H

#include "base/arena.h"

#include <mpdata/profile.h>

/* LLVM's counters come first. The three figures follow, and only .mpd files store those. */
#define MPD_COUNTER_COUNT (MPD_ACCESS_HISTOGRAM_SIZE + 1)
#define MPD_FIGURE_COUNT 3
#define MPD_VALUE_COUNT (MPD_COUNTER_COUNT + MPD_FIGURE_COUNT)
#define MPD_COUNTER_BIT(counter) ((uint32_t)1 << (counter))
#define MPD_ALL_COUNTERS (MPD_COUNTER_BIT(MPD_COUNTER_COUNT) - 1)

/* The counters that only a program with instrumentation can give. */
#define MPD_ACCESS_COUNTERS                                                                        \
    ((MPD_COUNTER_BIT(MPD_TOTAL_SIZE) - MPD_COUNTER_BIT(MPD_TOTAL_ACCESS_COUNT)) |                 \
     (MPD_COUNTER_BIT(MPD_COUNTER_COUNT) - MPD_COUNTER_BIT(MPD_TOTAL_ACCESS_DENSITY)))

/* The TotalLifetimeAccessDensity of a context whose accesses were not counted. It stays so in every
 * sum, and no release or compiler takes it for cold. */
#define MPD_UNKNOWN_DENSITY UINT64_MAX

typedef enum mpd_combining {
    MPD_COMBINE_SUM,
    MPD_COMBINE_MIN,
    MPD_COMBINE_MAX
} mpd_combining;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a short table, in reading order */
typedef struct mpd_counter_info {
    const char *name;
    uint8_t llvm_id;
    uint8_t llvm_width; /* bytes */
    mpd_combining rule;
    bool for_compiler; /* in LLVM's default schema */
    bool averaged;     /* a total that is read divided by the allocation count */
} mpd_counter_info;

/* Indexed by mpd_counter, which is also the order of the fields in a raw block. */
extern const mpd_counter_info mpd_counter_table[MPD_VALUE_COUNT];

typedef struct mpd_counters {
    uint64_t values[MPD_VALUE_COUNT]; /* 0 where absent */
    uint32_t present;                 /* a figure counts as present if it is not 0 */
    uint32_t histogram_size;
    uint64_t *histogram;
} mpd_counters;

static inline void mpd_counters_set(mpd_counters *counters, mpd_counter counter, uint64_t value) {
    counters->values[counter] = value;
    counters->present |= MPD_COUNTER_BIT(counter);
}

static inline void mpd_counters_set_figure(mpd_counters *counters, mpd_counter figure,
                                           uint64_t value) {
    if (value)
        mpd_counters_set(counters, figure, value);
}

/* Adds `weight` copies of `from`. The histogram of `into` must be at least as long. */
void mpd_counters_add(mpd_counters *into, const mpd_counters *from, uint64_t weight);

/* The same, lengthening the histogram in `storage` as needed. False if memory ran out. */
bool mpd_counters_grow_and_add(mpd_counters *into, const mpd_counters *from, uint64_t weight,
                               mpd_arena *storage);

bool mpd_counters_are_saturated(const mpd_counters *counters);

/* A total order: by bytes, then by everything else. */
int mpd_counters_compare(const mpd_counters *a, const mpd_counters *b);

#endif
