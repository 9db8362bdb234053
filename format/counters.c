#include "format/counters.h"

#include "base/arithmetic.h"

#define SUM MPD_COMBINE_SUM
#define MIN MPD_COMBINE_MIN
#define MAX MPD_COMBINE_MAX

/* clang-format off */
const mpd_counter_info mpd_counter_table[MPD_VALUE_COUNT] = {
    /* name                        id  width rule compiler averaged */
    {"AllocCount",                  1, 4,    SUM, true,    false},
    {"TotalAccessCount",            2, 8,    SUM, false,   true},
    {"MinAccessCount",              3, 8,    MIN, false,   false},
    {"MaxAccessCount",              4, 8,    MAX, false,   false},
    {"TotalSize",                   5, 8,    SUM, true,    false},
    {"MinSize",                     6, 4,    MIN, false,   false},
    {"MaxSize",                     7, 4,    MAX, false,   false},
    {"AllocTimestamp",              8, 4,    MIN, false,   false},
    {"DeallocTimestamp",            9, 4,    MAX, false,   false},
    {"TotalLifetime",              10, 8,    SUM, true,    true},
    {"MinLifetime",                11, 4,    MIN, false,   false},
    {"MaxLifetime",                12, 4,    MAX, false,   false},
    {"AllocCpuId",                 13, 4,    MAX, false,   false},
    {"DeallocCpuId",               14, 4,    MAX, false,   false},
    {"NumMigratedCpu",             15, 4,    SUM, false,   true},
    {"NumLifetimeOverlaps",        16, 4,    SUM, false,   true},
    {"NumSameAllocCpu",            17, 4,    SUM, false,   true},
    {"NumSameDeallocCpu",          18, 4,    SUM, false,   true},
    {"DataTypeId",                 19, 8,    MAX, false,   false},
    {"TotalAccessDensity",         20, 8,    SUM, false,   true},
    {"MinAccessDensity",           21, 4,    MIN, false,   false},
    {"MaxAccessDensity",           22, 4,    MAX, false,   false},
    {"TotalLifetimeAccessDensity", 23, 8,    SUM, true,    true},
    {"MinLifetimeAccessDensity",   24, 4,    MIN, false,   false},
    {"MaxLifetimeAccessDensity",   25, 4,    MAX, false,   false},
    {"AccessHistogramSize",        26, 4,    MAX, false,   false},
    {"peak_bytes",                  0, 0,    SUM, false,   false},
    {"live_bytes",                  0, 0,    SUM, false,   false},
    {"held_bytes",                  0, 0,    SUM, false,   false},
};
/* clang-format on */

const char *mpd_counter_name(mpd_counter counter) {
    return (unsigned)counter < MPD_COUNTER_COUNT ? mpd_counter_table[counter].name : NULL;
}

void mpd_counters_add(mpd_counters *into, const mpd_counters *from, uint64_t weight) {
    /* Unrolled, each counter's rule is known at compile time. */
#pragma GCC unroll 32
    for (int counter = 0; counter < MPD_VALUE_COUNT; counter++) {
        uint64_t old = into->values[counter];
        uint64_t added = from->values[counter];
        bool in_both = into->present & from->present & MPD_COUNTER_BIT(counter);
        if (mpd_counter_table[counter].rule == MPD_COMBINE_SUM)
            into->values[counter] = mpd_add_copies(old, added, weight);
        else if (mpd_counter_table[counter].rule == MPD_COMBINE_MIN && in_both)
            into->values[counter] = MPD_MIN(old, added);
        else /* an absent value is 0, so this also picks the only one present */
            into->values[counter] = MPD_MAX(old, added);
    }
    into->present |= from->present;
    for (uint32_t i = 0; i < from->histogram_size; i++)
        into->histogram[i] = mpd_add_copies(into->histogram[i], from->histogram[i], weight);
}

bool mpd_counters_grow_and_add(mpd_counters *into, const mpd_counters *from, uint64_t weight,
                               mpd_arena *storage) {
    if (!into->present && !into->histogram_size && !from->histogram_size && weight == 1) {
        *into = *from;
        into->histogram = NULL;
        return true;
    }
    if (from->histogram_size > into->histogram_size) {
        uint64_t *longer = mpd_arena_array(storage, uint64_t, from->histogram_size);
        if (!longer)
            return false;
        for (uint32_t i = 0; i < from->histogram_size; i++)
            longer[i] = i < into->histogram_size ? into->histogram[i] : 0;
        into->histogram = longer;
        into->histogram_size = from->histogram_size;
    }
    mpd_counters_add(into, from, weight);
    return true;
}

bool mpd_counters_are_saturated(const mpd_counters *counters) {
    bool found = false;
#pragma GCC unroll 32
    for (int counter = 0; counter < MPD_VALUE_COUNT; counter++)
        found |= mpd_counter_table[counter].rule == MPD_COMBINE_SUM &&
                 counters->values[counter] == UINT64_MAX;
    return found;
}

static int compare_values(const uint64_t *a, const uint64_t *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i])
            return MPD_ORDER(a[i], b[i]);
    }
    return 0;
}

int mpd_counters_compare(const mpd_counters *a, const mpd_counters *b) {
    int order = MPD_ORDER(a->values[MPD_TOTAL_SIZE], b->values[MPD_TOTAL_SIZE]);
    if (!order)
        order = compare_values(a->values, b->values, MPD_VALUE_COUNT);
    if (!order)
        order = MPD_ORDER(a->present, b->present);
    if (!order)
        order = MPD_ORDER(a->histogram_size, b->histogram_size);
    return order ? order : compare_values(a->histogram, b->histogram, a->histogram_size);
}
