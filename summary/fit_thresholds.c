/* Thresholds for a run of any length.
 *
 * A run takes longer on a busy machine, so accesses are counted per run and not per second. That is
 * not enough for a program that stops after a fixed time: under load it does less work, and its
 * busy data can fall below any fixed count. Its contexts still rank the same among themselves, so
 * between two widely spaced counts the threshold is taken from that ranking. */
#include "base/sort.h"
#include "format/bare_frames.h"
#include "summary/summary.h"

#include <stdio.h>

/* Accesses per byte in the whole run. The second is LLVM's ten in the least cold lifetime. */
#define ALWAYS_IDLE 4.0
#define NEVER_IDLE 40.0

#define TIMES_THE_IDLEST 4.0
#define SHORTEST_RUN_MS 100

static const mpd_thresholds llvm = MPD_THRESHOLDS_INIT;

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

static bool is_long_lived(const heap_use *use, const weighed_context *context) {
    return context->lifetime_ms >=
           MPD_MIN((float)use->run_ms / 4, (float)llvm.cold_lifetime * 1000);
}

/* The density that a quarter of the long-lived bytes do not exceed. */
static double idlest_quarter(const heap_use *use) {
    const weighed_context *contexts = use->contexts.items;
    uint64_t total = 0, seen = 0;
    for (size_t i = 0; i < use->contexts.count; i++)
        total = mpd_add_saturating(total, is_long_lived(use, &contexts[i]) ? contexts[i].bytes : 0);
    for (size_t i = 0; i < use->contexts.count; i++) {
        seen = mpd_add_saturating(seen, is_long_lived(use, &contexts[i]) ? contexts[i].bytes : 0);
        if (seen > total / 4)
            return contexts[i].density;
    }
    return 0;
}

/* The bytes that would get the wrong class if `tried` stood in for a lifetime of exactly a quarter
 * of the run and this density. */
static uint64_t misfit(const heap_use *use, float density, const mpd_thresholds *tried) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < use->contexts.count; i++) {
        const weighed_context *context = &use->contexts.items[i];
        bool is_cold = context->density < density && is_long_lived(use, context);
        if (is_cold != (context->density < tried->cold_density &&
                        context->lifetime_ms >= (float)tried->cold_lifetime * 1000))
            bytes = mpd_add_saturating(bytes, context->bytes);
    }
    return bytes;
}

/* Two digits, so that a printed choice can be given back. Never stricter than LLVM's. */
static float as_threshold(double density) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.2g", density);
    return MPD_MAX((float)strtod(digits, NULL), llvm.cold_density);
}

static uint32_t as_lifetime(uint64_t seconds) {
    return (uint32_t)MPD_MIN(seconds, llvm.cold_lifetime);
}

/* Lifetimes are whole seconds, so it tries those beside the quarter. Of choices that fit alike, it
 * takes the one that depends on the length of the run alone, which other profiles will share. */
static mpd_thresholds fit(const heap_use *use) {
    uint64_t run_ms = use->run_ms;
    double seconds = (double)MPD_MAX(run_ms, SHORTEST_RUN_MS) / 1000;
    double mean = use->byte_seconds > 0 ? use->accesses / use->byte_seconds : 0;
    double by_rank = MPD_MIN(TIMES_THE_IDLEST * idlest_quarter(use), mean / 2);
    float highest = as_threshold(NEVER_IDLE / seconds);
    float density = MPD_MIN(as_threshold(MPD_MAX(by_rank, ALWAYS_IDLE / seconds)), highest);
    const float densities[] = {highest, density};
    const uint64_t lifetimes[] = {MPD_MAX(1, (run_ms / 2000 + 1) / 2), run_ms / 4000,
                                  run_ms / 4000 + 1};
    mpd_thresholds best = llvm, tried = llvm;
    uint64_t least = 0;
    for (size_t i = 0; i < MPD_COUNT_OF(lifetimes) * MPD_COUNT_OF(densities); i++) {
        tried.cold_lifetime =
            run_ms < 1000 ? 0 : as_lifetime(lifetimes[i / MPD_COUNT_OF(densities)]);
        tried.cold_density = densities[i % MPD_COUNT_OF(densities)];
        uint64_t bytes = misfit(use, density, &tried);
        if (i == 0 || bytes < least) {
            best = tried;
            least = bytes;
        }
    }
    return best;
}

mpd_status mpd_profile_fit_thresholds(const mpd_profile *profile, mpd_thresholds *thresholds,
                                      uint64_t *run_ms, mpd_error *err) {
    MPD_TRY(mpd_profile_require_classes(profile, err));
    heap_use use = {0};
    mpd_status status = mpd_profile_each_entry(profile, add_context, &use, err);
    if (status == MPD_OK && use.is_short_of_memory)
        status = mpd_out_of_memory(err);
    if (status == MPD_OK) {
        mpd_sort(use.contexts.items, use.contexts.count, sizeof *use.contexts.items,
                 compare_densities);
        mpd_thresholds fitted = fit(&use);
        thresholds->cold_lifetime = fitted.cold_lifetime;
        thresholds->cold_density = fitted.cold_density;
        if (run_ms)
            *run_ms = use.run_ms;
    }
    free(use.contexts.items);
    return status;
}
