/* Thresholds for a run of any length.
 *
 * A busy machine stretches a run, which counting accesses per run and not per second undoes. A
 * program that works by the clock also gets less done, so that its busy data can fall under any
 * fixed count. How contexts compare with each other stays, and so that decides in a wide band. */
#include "base/sort.h"
#include "summary/summary.h"

#include <stdio.h>

enum {
    /* Accesses per byte in the whole run. The second is LLVM's ten in the least cold lifetime. */
    ALWAYS_IDLE = 4,
    NEVER_IDLE = 40,
    TIMES_THE_IDLEST = 4,
    SHORTEST_RUN_MS = 100
};

typedef struct weighed_context {
    float density, lifetime_ms;
    uint64_t bytes;
} weighed_context;

typedef struct heap_use {
    MPD_VEC(weighed_context) contexts;
    uint64_t run_ms;
    double accesses, byte_seconds;
    bool is_short_of_memory;
} heap_use;

static bool add_context(void *user, const mpd_entry *entry) {
    heap_use *use = user;
    mpd_context context = mpd_counters_view(&entry->counters);
    const uint64_t *counters = context.counters;
    if (!counters[MPD_ALLOC_COUNT])
        return true;
    weighed_context weighed = {mpd_context_density(&context), mpd_context_lifetime_ms(&context),
                               counters[MPD_TOTAL_SIZE]};
    double byte_seconds = (double)weighed.bytes * weighed.lifetime_ms / 1000;
    use->run_ms = MPD_MAX(use->run_ms, counters[MPD_TOTAL_LIFETIME] / counters[MPD_ALLOC_COUNT]);
    use->byte_seconds += byte_seconds;
    use->accesses += counters[MPD_TOTAL_ACCESS_COUNT] ? (double)counters[MPD_TOTAL_ACCESS_COUNT]
                                                      : weighed.density * byte_seconds;
    use->is_short_of_memory = !mpd_vec_push(&use->contexts, weighed);
    return !use->is_short_of_memory;
}

static int compare_densities(const void *left, const void *right) {
    const weighed_context *a = left, *b = right;
    return MPD_ORDER(a->density, b->density);
}

static void keep_long_lived(heap_use *use, uint32_t seconds) {
    size_t count = 0;
    for (size_t i = 0; i < use->contexts.count; i++) {
        if (use->contexts.items[i].lifetime_ms >= (float)seconds * 1000)
            use->contexts.items[count++] = use->contexts.items[i];
    }
    use->contexts.count = count;
    mpd_sort(use->contexts.items, count, sizeof *use->contexts.items, compare_densities);
}

/* The density that a quarter of the bytes do not exceed. */
static double idlest_quarter(const heap_use *use) {
    uint64_t total = 0, seen = 0;
    for (size_t i = 0; i < use->contexts.count; i++)
        total = mpd_add_saturating(total, use->contexts.items[i].bytes);
    for (size_t i = 0; i < use->contexts.count; i++) {
        seen = mpd_add_saturating(seen, use->contexts.items[i].bytes);
        if (seen > total / 4)
            return use->contexts.items[i].density;
    }
    return 0;
}

static bool has_context_between(const heap_use *use, float low, float high) {
    for (size_t i = 0; i < use->contexts.count; i++) {
        if (use->contexts.items[i].density >= low && use->contexts.items[i].density < high)
            return true;
    }
    return false;
}

/* Two digits, so that a printed choice can be given back. Never stricter than LLVM's. */
static float as_threshold(double density) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.2g", density);
    return MPD_MAX((float)strtod(digits, NULL), ((mpd_thresholds)MPD_THRESHOLDS_INIT).cold_density);
}

static float fit_density(const heap_use *use) {
    double seconds = (double)MPD_MAX(use->run_ms, SHORTEST_RUN_MS) / 1000;
    double mean = use->byte_seconds > 0 ? use->accesses / use->byte_seconds : 0;
    double by_rank = MPD_MIN(TIMES_THE_IDLEST * idlest_quarter(use), mean / 2);
    float lowest = as_threshold(MPD_MAX(by_rank, ALWAYS_IDLE / seconds));
    float highest = as_threshold(NEVER_IDLE / seconds);
    /* If both find the same, the higher leaves room for profiles that are added later. */
    return has_context_between(use, lowest, highest) ? lowest : highest;
}

static uint32_t fit_lifetime(uint64_t run_ms) {
    uint64_t quarter = run_ms < 1000 ? 0 : MPD_MAX(1, (run_ms / 2000 + 1) / 2);
    return (uint32_t)MPD_MIN(quarter, ((mpd_thresholds)MPD_THRESHOLDS_INIT).cold_lifetime);
}

mpd_status mpd_profile_fit_thresholds(const mpd_profile *profile, mpd_thresholds *thresholds,
                                      uint64_t *run_ms, mpd_error *err) {
    heap_use use = {0};
    mpd_status status = mpd_profile_each_entry(profile, add_context, &use, err);
    if (status == MPD_OK && use.is_short_of_memory)
        status = mpd_out_of_memory(err);
    if (status == MPD_OK) {
        thresholds->cold_lifetime = fit_lifetime(use.run_ms);
        keep_long_lived(&use, thresholds->cold_lifetime);
        thresholds->cold_density = fit_density(&use);
        if (run_ms)
            *run_ms = use.run_ms;
    }
    free(use.contexts.items);
    return status;
}
