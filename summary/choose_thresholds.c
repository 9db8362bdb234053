/* Which thresholds a profile is judged by, and how firmly they divide it. */
#include "summary/summary.h"

#define ALL_THRESHOLDS (MPD_FIXED_USE_HOT_HINTS * 2U - 1)
#define BOTH_COLD_THRESHOLDS (MPD_FIXED_COLD_DENSITY | MPD_FIXED_COLD_LIFETIME)

static mpd_status start_from(const mpd_profile *profile, mpd_threshold_source source,
                             uint32_t fixed, mpd_thresholds *start, uint64_t *run_ms,
                             mpd_error *err) {
    switch (source) {
    case MPD_THRESHOLDS_DEFAULT:
        return MPD_OK;
    case MPD_THRESHOLDS_FITTED:
        return mpd_profile_fit_thresholds(profile, start, run_ms, err);
    case MPD_THRESHOLDS_STORED:
        if (mpd_profile_chosen_thresholds(profile, start) > 1 &&
            (fixed & BOTH_COLD_THRESHOLDS) != BOTH_COLD_THRESHOLDS)
            return mpd_fail(err, MPD_E_MISUSE,
                            "the inputs store different thresholds; give both cold thresholds, or "
                            "fit new ones");
        return MPD_OK;
    }
    return mpd_fail(err, MPD_E_MISUSE, "%d is no source of thresholds", (int)source);
}

mpd_status mpd_profile_choose_thresholds(const mpd_profile *profile, mpd_threshold_source source,
                                         uint32_t fixed, mpd_thresholds *thresholds,
                                         uint64_t *run_ms, mpd_error *err) {
    if (fixed & ~ALL_THRESHOLDS)
        return mpd_fail(err, MPD_E_MISUSE,
                        "0x%" PRIx32 " names a threshold that this release lacks", fixed);
    mpd_thresholds start = MPD_THRESHOLDS_INIT;
    if (run_ms)
        *run_ms = 0;
    MPD_TRY(start_from(profile, source, fixed, &start, run_ms, err));
    if (!(fixed & MPD_FIXED_COLD_DENSITY))
        thresholds->cold_density = start.cold_density;
    if (!(fixed & MPD_FIXED_COLD_LIFETIME))
        thresholds->cold_lifetime = start.cold_lifetime;
    if (!(fixed & MPD_FIXED_HOT_DENSITY))
        thresholds->hot_density = start.hot_density;
    if (!(fixed & MPD_FIXED_USE_HOT_HINTS))
        thresholds->use_hot_hints = start.use_hot_hints;
    return MPD_OK;
}

typedef struct margin {
    mpd_thresholds thresholds;
    uint64_t cold_bytes, narrow_bytes;
} margin;

static bool weigh_margin(void *user, const mpd_entry *entry) {
    const float shorter = 0.75F;
    margin *self = user;
    if (mpd_classify_counters(&entry->counters, &self->thresholds) != MPD_COLD)
        return true;
    mpd_context context = mpd_counters_view(&entry->counters);
    uint64_t bytes = context.counters[MPD_TOTAL_SIZE];
    self->cold_bytes = mpd_add_saturating(self->cold_bytes, bytes);
    if (mpd_context_density(&context) >= self->thresholds.cold_density * shorter ||
        mpd_context_lifetime_ms(&context) * shorter < (float)self->thresholds.cold_lifetime * 1000)
        self->narrow_bytes = mpd_add_saturating(self->narrow_bytes, bytes);
    return true;
}

mpd_status mpd_profile_cold_margin(const mpd_profile *profile, const mpd_thresholds *thresholds,
                                   uint64_t *cold_bytes, uint64_t *narrow_bytes, mpd_error *err) {
    margin self = {0};
    MPD_TRY(mpd_take_thresholds(&self.thresholds, thresholds, err));
    if (mpd_profile_has_classes(profile))
        MPD_TRY(mpd_profile_each_entry(profile, weigh_margin, &self, err));
    *cold_bytes = self.cold_bytes;
    *narrow_bytes = self.narrow_bytes;
    return MPD_OK;
}
