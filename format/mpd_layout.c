#include "format/mpd_layout.h"

#include "base/arithmetic.h"
#include "base/endian.h"

#include <xxhash.h>

uint64_t mpd_checksum(const void *data, size_t size) {
    return XXH64(data, size, 0);
}

uint64_t mpd_file_load(uint64_t unpacked_bytes, uint64_t entries, uint64_t frames) {
    mpd_u128 load = (mpd_u128)unpacked_bytes * 16 + (mpd_u128)entries * 256 + (mpd_u128)frames * 4;
    return (uint64_t)MPD_MIN(load, UINT64_MAX);
}

static uint64_t divide(uint64_t dividend, uint64_t divisor) {
    return divisor > 1 ? dividend / divisor : dividend;
}

static uint64_t total_between(const uint64_t *v, mpd_counter least, mpd_counter greatest) {
    return v[MPD_ALLOC_COUNT] * (v[least] + v[greatest]) / 2;
}

/* Arithmetic wraps: a wild prediction costs space, never exactness. */
static inline uint64_t predict(mpd_counter counter, const uint64_t *v) {
    switch (counter) {
    case MPD_MAX_SIZE:
        return v[MPD_MIN_SIZE];
    case MPD_TOTAL_SIZE:
        return total_between(v, MPD_MIN_SIZE, MPD_MAX_SIZE);
    case MPD_MAX_ACCESS_COUNT:
        return v[MPD_MIN_ACCESS_COUNT];
    case MPD_TOTAL_ACCESS_COUNT:
        return total_between(v, MPD_MIN_ACCESS_COUNT, MPD_MAX_ACCESS_COUNT);
    case MPD_MAX_LIFETIME:
        return v[MPD_MIN_LIFETIME];
    case MPD_TOTAL_LIFETIME:
        return total_between(v, MPD_MIN_LIFETIME, MPD_MAX_LIFETIME);
    case MPD_DEALLOC_TIMESTAMP:
        return v[MPD_ALLOC_TIMESTAMP] + v[MPD_MAX_LIFETIME];
    case MPD_DEALLOC_CPU_ID:
        return v[MPD_ALLOC_CPU_ID];
    case MPD_NUM_SAME_ALLOC_CPU:
        return v[MPD_ALLOC_COUNT] - 1;
    case MPD_NUM_SAME_DEALLOC_CPU:
        return v[MPD_NUM_SAME_ALLOC_CPU];
    case MPD_TOTAL_ACCESS_DENSITY:
        return divide(v[MPD_TOTAL_ACCESS_COUNT] * v[MPD_ALLOC_COUNT] * 100, v[MPD_TOTAL_SIZE]);
    case MPD_MIN_ACCESS_DENSITY:
        return divide(v[MPD_MIN_ACCESS_COUNT] * 100, v[MPD_MIN_SIZE]);
    case MPD_MAX_ACCESS_DENSITY:
        return divide(v[MPD_MAX_ACCESS_COUNT] * 100, v[MPD_MAX_SIZE]);
    case MPD_TOTAL_LIFETIME_ACCESS_DENSITY:
        return divide(v[MPD_TOTAL_ACCESS_DENSITY] * 1000, v[MPD_MIN_LIFETIME]);
    case MPD_MIN_LIFETIME_ACCESS_DENSITY:
        return divide(v[MPD_MIN_ACCESS_DENSITY] * 1000, v[MPD_MAX_LIFETIME]);
    case MPD_MAX_LIFETIME_ACCESS_DENSITY:
        return divide(v[MPD_MAX_ACCESS_DENSITY] * 1000, v[MPD_MIN_LIFETIME]);
    default:
        return 0;
    }
}

void mpd_counters_to_stored(const mpd_counters *counters, uint64_t stored[MPD_COUNTER_COUNT]) {
#pragma GCC unroll 32
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++)
        stored[counter] =
            mpd_zigzag(counters->values[counter] - predict((mpd_counter)counter, counters->values));
}

static inline void restore(mpd_counters *counters, mpd_counter counter) {
    uint64_t *values = counters->values;
    if (counters->present & MPD_COUNTER_BIT(counter))
        values[counter] = predict(counter, values) + mpd_unzigzag(values[counter]);
}

void mpd_counters_from_stored(mpd_counters *counters) {
    /* These feed the prediction of a counter with a lower number, so they go first. */
    static const uint32_t early =
        MPD_COUNTER_BIT(MPD_MIN_ACCESS_COUNT) | MPD_COUNTER_BIT(MPD_MAX_ACCESS_COUNT) |
        MPD_COUNTER_BIT(MPD_MIN_SIZE) | MPD_COUNTER_BIT(MPD_MAX_SIZE) |
        MPD_COUNTER_BIT(MPD_MIN_LIFETIME) | MPD_COUNTER_BIT(MPD_MAX_LIFETIME);
#pragma GCC unroll 32
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++) {
        if (early & MPD_COUNTER_BIT(counter))
            restore(counters, (mpd_counter)counter);
    }
#pragma GCC unroll 32
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++) {
        if (!(early & MPD_COUNTER_BIT(counter)))
            restore(counters, (mpd_counter)counter);
    }
}
